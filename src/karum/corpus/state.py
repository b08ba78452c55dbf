"""What a corpus notes about itself."""

from enum import StrEnum
from sqlite3 import Connection
from uuid import uuid4


class State(StrEnum):
    DERIVED_WITH = "derived with"
    ALIGNED = "aligned"
    UNSETTLED = "unsettled"  # A person has added or withdrawn an edition, and the tablets were not worked out anew.
    REVISION = "revision"  # It changes with the published sentences, and tells a reader that its copy is old.

    def get(self, db: Connection) -> str:
        return "".join(value for (value,) in db.execute("SELECT value FROM state WHERE key = ?", [self]))

    def set(self, db: Connection, value: str) -> None:
        db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [self, value])


def note_revision(db: Connection) -> None:
    State.REVISION.set(db, uuid4().hex)
