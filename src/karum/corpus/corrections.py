"""The user's own translations of sentences. Nothing that was saved is ever deleted."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from karum.corpus.amendments import enter, withdraw
from karum.corpus.languages import ENGLISH
from karum.corpus.rows import insert_parts
from karum.corpus.tablets import BY_PERSON, Pair
from karum.errors import ConflictError
from karum.formats.records import OLD_ASSYRIAN, Author, Edition, Passage, id_from_text
from karum.notation import normalize_source
from karum.notation.model_input import model_input

FILE = "corrections"
_COLUMNS = "id, source, translation, text, saved, undone"


@dataclass(frozen=True, slots=True)
class Correction:
    """An empty `translation` gives the sentence back to the machine. `text` tells where the sentence stood."""

    id: int
    source: str
    translation: str
    text: str
    saved: str
    undone: bool


def sentence_key(transliteration: str) -> str:
    """The same for a sentence in any notation."""
    return model_input(normalize_source(transliteration))


class Corrections:
    """Call the methods that write within a transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def save(self, transliteration: str, translation: str, text: str) -> Correction:
        source = sentence_key(transliteration)
        query = "INSERT INTO corrections (source, transliteration, translation, text) VALUES (?, ?, ?, ?)"
        key = self._db.execute(query, [source, transliteration, translation, text]).lastrowid
        self._publish(source)
        return self._read("id = ?", key)[0]

    def undo(self, key: int) -> None:
        """Only a sentence's current correction, lest one window undo what another has saved since."""
        current = "SELECT max(id) FROM corrections WHERE NOT undone AND source = own.source"
        query = f"SELECT source FROM corrections own WHERE id = ? AND id = ({current})"
        if not (row := self._db.execute(query, [key]).fetchone()):
            raise ConflictError("that is not the sentence's current translation; it has been changed since")
        self._db.execute("UPDATE corrections SET undone = 1 WHERE id = ?", [key])
        self._publish(row[0])

    def histories(self, sources: Iterable[str]) -> dict[str, list[Correction]]:
        """For each sentence's key, the newest first."""
        found = defaultdict(list)
        for each in self._read("source IN (SELECT value FROM json_each(?))", json.dumps(list(sources))):
            found[each.source].append(each)
        return found

    def current(self, within: str | None = None) -> list[Correction]:
        """The newest first. `within` keeps those whose sentence stands in a text's key."""
        latest = "id IN (SELECT max(id) FROM corrections WHERE NOT undone GROUP BY source)"
        return self._read(f"{latest} AND translation != '' AND (?1 IS NULL OR instr(?1, source))", within)

    def rekey(self) -> None:
        """After a change in the rules of notation."""
        rows = self._db.execute("SELECT transliteration, id FROM corrections").fetchall()
        self._db.executemany("UPDATE corrections SET source = ? WHERE id = ?", [(sentence_key(a), b) for a, b in rows])

    def _read(self, condition: str, value: object) -> list[Correction]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM corrections WHERE {condition} ORDER BY id DESC", [value])
        return [Correction(*row[:-1], bool(row[-1])) for row in rows]  # type: ignore[call-arg]

    def _publish(self, source: str) -> None:
        """Make the current correction the sentence's one edition, which is how it reaches exports and datasets."""
        query = "SELECT id, transliteration, translation, undone FROM corrections WHERE source = ? ORDER BY id"
        rows = self._db.execute(query, [source]).fetchall()
        text_ids = [id_from_text(f"{FILE} {row[1]}") for row in rows]  # These outlast a change of key.
        query = """SELECT id FROM editions
                   WHERE text_id IN (SELECT value FROM json_each(?)) AND file = ? AND NOT superseded"""
        for (key,) in self._db.execute(query, [json.dumps(text_ids), FILE]).fetchall():
            withdraw(self._db, key)
        line, written, translation, _ = next((row for row in reversed(rows) if not row[3]), (0, "", "", 0))
        if translation:
            passage = Passage(line, written, translation, ENGLISH)
            edition = Edition(text_ids[0], "", FILE, (passage,), Author.USER, OLD_ASSYRIAN)
            normal = edition.normal_source()
            pair = Pair(written, translation, ENGLISH, BY_PERSON, 1.0, "", normal, edition.normal_target(translation))
            insert_parts(self._db, "pairs", [(enter(self._db, edition), [pair])])
