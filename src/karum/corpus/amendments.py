"""Add or withdraw one edition at once. Working out all tablets anew takes seconds, so that waits for `align`."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from karum.corpus.additions import digest_of
from karum.corpus.rows import insert_edition
from karum.corpus.state import State
from karum.formats.records import Edition

IdentityRow = Sequence[Any]


def enter(db: Connection, edition: Edition, like: IdentityRow | None = None) -> int:
    """It is a tablet of its own, unless it takes the place of another edition."""
    from karum.corpus.overlap import sketch  # It loads SciPy.

    key = insert_edition(db, edition, digest_of(edition))
    place = like[1:4] if like else (edition.text_id, edition.text_id, key)
    restore(db, [(key, *place, sketch(edition.normal_source()))])
    return key


def withdraw(db: Connection, key: int) -> list[IdentityRow]:
    """Supersede an edition with its versions and labels. Returns their identities, its own first."""
    query = "SELECT identities.* FROM identities JOIN editions ON edition = id WHERE ?1 IN (id, parent) ORDER BY id"
    identities = db.execute(query, [key]).fetchall()
    keys = json.dumps([key, *(each[0] for each in identities)])
    db.execute("UPDATE editions SET superseded = 1 WHERE id IN (SELECT value FROM json_each(?))", [keys])
    db.execute("DELETE FROM identities WHERE edition IN (SELECT value FROM json_each(?))", [keys])
    State.UNSETTLED.set(db, "yes")
    return identities


def restore(db: Connection, identities: Sequence[IdentityRow]) -> None:
    db.executemany("INSERT OR REPLACE INTO identities VALUES (?, ?, ?, ?, ?)", identities)
    db.executemany("UPDATE editions SET superseded = 0 WHERE id = ?", [each[:1] for each in identities])
    State.UNSETTLED.set(db, "yes")
