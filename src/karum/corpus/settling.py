"""Work out from the stored editions which tablet each belongs to, and store that."""

from collections.abc import Mapping
from sqlite3 import Connection

from karum.corpus.identity import Identity, identify
from karum.corpus.links import Witness, names_of
from karum.corpus.overlap import sketch
from karum.corpus.rows import read_editions
from karum.corpus.state import State, note_revision
from karum.formats.records import OLD_ASSYRIAN


def store_identities(db: Connection) -> None:
    """Within a transaction. The corpus then needs aligning."""
    sketches = dict(db.execute("SELECT edition, sketch FROM identities"))
    witnesses = {}
    for key, edition in read_editions(db, "NOT superseded AND NOT parent"):
        if key not in sketches:
            sketches[key] = sketch(edition.normal_source()) if edition.period == OLD_ASSYRIAN else ""
        names = frozenset(names_of(edition.text_id, edition.label, edition.aliases))
        witnesses[key] = Witness(edition.text_id, edition.file, edition.label, names, sketches[key])
    identities = dict(zip(witnesses, identify(list(witnesses.values())), strict=True))
    # A version or a label is no witness: it goes with its parent, and is superseded with it.
    db.execute("UPDATE editions SET superseded = 1 WHERE parent IN (SELECT id FROM editions WHERE superseded)")
    for key, parent in db.execute("SELECT id, parent FROM editions WHERE parent AND NOT superseded"):
        identities[key], sketches[key] = identities[parent], ""
    positions = _positions(db, identities)
    db.execute("DELETE FROM identities")
    db.executemany(
        "INSERT INTO identities VALUES (?, ?, ?, ?, ?)",
        ((key, each.tablet, each.family, positions[each.tablet], sketches[key]) for key, each in identities.items()),
    )
    State.ALIGNED.set(db, "")
    State.UNSETTLED.set(db, "")
    note_revision(db)


def _positions(db: Connection, identities: Mapping[int, Identity]) -> dict[str, int]:
    """Of each tablet. A corrected edition keeps the place of the one that it superseded."""
    query = "SELECT id, min(id) OVER (PARTITION BY text_id, file) AS first FROM editions ORDER BY first"
    positions: dict[str, int] = {}
    for key, first in db.execute(query):
        if key in identities:
            positions.setdefault(identities[key].tablet, first)
    return positions
