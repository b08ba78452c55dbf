"""Open a corpus's SQLite file, and bring it to the current format."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from karum.errors import InputError, KarumError
from karum.formats.files import StrPath

CORPUS_FORMAT = 5
_APPLICATION_ID = int.from_bytes(b"karu")
_LOCK_WAIT_SECONDS = 30
_ADVICE = {
    "SQLITE_BUSY": ". Another command is at work on it; run this one again when that has ended.",
    "SQLITE_IOERR": ". The disk may be full, or a quota spent.",
}


def corpus_path(path: StrPath | None = None) -> Path:
    return Path(path or os.environ.get("KARUM_CORPUS") or "karum.db")


def connect(path: Path, create: bool) -> sqlite3.Connection:
    """A connection to a corpus of this format or an older one, or with `create` to an empty file."""
    if not create and not path.exists():
        raise _absent(path)
    try:
        db = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
    except sqlite3.Error as error:
        raise InputError(f"cannot open the corpus {path}: {error}") from None
    try:
        _check(db, path, create)
    except BaseException:
        db.close()
        raise
    return db


def _absent(path: Path) -> InputError:
    return InputError(f"there is no corpus at {path}. Make one with `karum import`, or name it with --corpus.")


def _check(db: sqlite3.Connection, path: Path, create: bool) -> None:
    try:
        empty = not scalar(db, "SELECT count(*) FROM sqlite_master")
        if empty and not create:  # As a first import leaves it when it is killed.
            raise _absent(path)
        ours = empty or scalar(db, "PRAGMA application_id") == _APPLICATION_ID
    except sqlite3.OperationalError as error:
        raise failure(path, error) from None
    except sqlite3.DatabaseError:
        ours = False
    if not ours:
        raise InputError(f"{path} is not a karum corpus, or is damaged")
    if (version := format_of(db)) > CORPUS_FORMAT:
        raise InputError(f"{path} has corpus format {version}; this karum reads {CORPUS_FORMAT}. Upgrade karum.")


def failure(path: Path, error: sqlite3.Error) -> KarumError:
    """SQLite's own words for these do not tell a user what to do."""
    name = getattr(error, "sqlite_errorname", "")
    advice = next((text for kind, text in _ADVICE.items() if name.startswith(kind)), "")
    return KarumError(f"cannot use the corpus {path}: {error}{advice}")


def scalar(db: sqlite3.Connection, query: str) -> int:
    return int(db.execute(query).fetchone()[0])


def format_of(db: sqlite3.Connection) -> int:
    return scalar(db, "PRAGMA user_version")


def migrate(db: sqlite3.Connection) -> None:
    """Within a transaction, run each script that the file has not had. A new file has had none."""
    for version in range(format_of(db) + 1, CORPUS_FORMAT + 1):
        for statement in files(__package__).joinpath("schema", f"{version}.sql").read_text("utf-8").split(";\n"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {version}")


def private_copy(db: sqlite3.Connection) -> sqlite3.Connection:
    """A temporary copy in place of `db`, which is closed."""
    copy = sqlite3.connect("", isolation_level=None)
    with closing(db):
        db.backup(copy)
    return copy


@contextmanager
def transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """Keep all of the block's writes, or none."""
    db.execute(f"BEGIN {mode}")
    with db:
        yield
