"""A corpus: what is stored in it, and what is read from it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Self

from karum.corpus import database
from karum.corpus.tablets import Pair, Reading, readings, revises
from karum.errors import KarumError
from karum.formats.files import StrPath
from karum.formats.records import OLD_ASSYRIAN, Author, Definition, Edition, LexiconEntry, Passage, Skipped
from karum.notation import NORMALIZER_VERSION, Rules

# Identities and normalised pairs are worked out again when this changes. Raise the second number with their rules.
_DERIVED_WITH = f"{NORMALIZER_VERSION}.1"
_PASSAGE_COLUMNS, _PAIR_COLUMNS = ([field.name for field in fields(record)] for record in (Passage, Pair))


class Corpus:
    """Tablets, their editions and their sentence pairs. Use it as a context manager."""

    def __init__(self, path: StrPath | None = None, *, create: bool = False) -> None:
        self.path = database.corpus_path(path)
        self._db = database.connect(self.path, create)
        try:
            self._bring_up_to_date(may_copy=not create)
        except BaseException as error:
            self.__exit__(None, error, None)
            raise

    def _bring_up_to_date(self, may_copy: bool) -> None:
        if self._is_up_to_date():
            return
        try:
            with self.transaction():
                if not self._is_up_to_date():  # Another process may have been first.
                    database.migrate(self._db)
                    self._derive_again()
        except sqlite3.OperationalError as error:
            if not (may_copy and error.sqlite_errorname.startswith("SQLITE_READONLY")):
                raise
            self._db = database.private_copy(self._db)
            self._bring_up_to_date(may_copy=False)
            self._db.execute("PRAGMA query_only = 1")

    def _is_up_to_date(self) -> bool:
        return database.format_of(self._db) == database.CORPUS_FORMAT and self._state("derived with") == _DERIVED_WITH

    def _derive_again(self) -> None:
        self._db.execute("DELETE FROM identities")
        self._identify()
        for reading in (each for tablet in self.tablets() for each in tablet):
            for position, pair in enumerate(self.pairs(reading)):
                source = reading.source.normal_source(pair.transliteration)
                self._db.execute(
                    "UPDATE pairs SET source = ?, target = ? WHERE edition = ? AND position = ?",
                    [source, reading.edition.normal_target(pair.translation, source), reading.key, position],
                )
        self._set_state("derived with", _DERIVED_WITH)

    def _state(self, key: str) -> str:
        return "".join(value for (value,) in self._db.execute("SELECT value FROM state WHERE key = ?", [key]))

    def _set_state(self, key: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, value])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise KarumError(f"cannot use the corpus {self.path}: {error}") from error

    def close(self) -> None:
        self._db.close()

    def __len__(self) -> int:
        """The number of tablets."""
        return database.scalar(self._db, "SELECT count(DISTINCT tablet) FROM identities")

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self._db)

    def snapshot(self) -> AbstractContextManager[None]:
        """Read the corpus as it stands now, whatever other processes try to write."""
        return database.transaction(self._db, "DEFERRED")

    def add_editions(self, editions: Sequence[Edition]) -> tuple[int, bool]:
        """Store what one file says of one text id. How many editions are new, and whether anything is.

        What the file said of it before is superseded, and kept. Call `settle` when all are added.
        """
        query = "SELECT digest, id, file FROM editions WHERE text_id = ? AND NOT superseded"
        known = {digest: (key, file) for digest, key, file in self._db.execute(query, [editions[0].text_id])}
        given = {_digest(edition): edition for edition in editions}
        new = [edition for digest, edition in given.items() if digest not in known]
        before = self._db.total_changes
        for digest, (key, file) in known.items():
            if new and file == new[0].file and digest not in given:
                old = next(self._editions("id = ?", key))[1]
                if any(revises(edition, old) for edition in new):
                    self._db.execute("UPDATE editions SET superseded = 1 WHERE id = ?", [key])
        for digest, edition in given.items():
            key = known[digest][0] if digest in known else self._insert(edition, digest)
            self._db.executemany(
                "INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(key, each) for each in edition.aliases]
            )
        return len(new), self._db.total_changes > before

    def _insert(self, edition: Edition, digest: str) -> int | None:
        key = self._db.execute(
            "INSERT INTO editions (text_id, label, file, author, digest, period, rules) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                edition.text_id,
                edition.label,
                edition.file,
                edition.author,
                digest,
                edition.period,
                json.dumps(edition.rules.tables),
            ],
        ).lastrowid
        self._insert_rows("passages", _PASSAGE_COLUMNS, {key: edition.passages}.items())
        return key

    def _insert_rows(
        self, table: str, columns: list[str], records: Iterable[tuple[int | None, Sequence[object]]]
    ) -> None:
        values = attrgetter(*columns)
        self._db.executemany(
            f"INSERT INTO {table} (edition, position, {', '.join(columns)}) VALUES (?, ?{', ?' * len(columns)})",
            ((key, position, *values(each)) for key, rows in records for position, each in enumerate(rows)),
        )

    def settle(self) -> set[str]:
        """Work out the tablets anew. Those whose editions have changed lose their pairs, and are returned."""
        query = "SELECT edition, tablet FROM identities"
        before = set(self._db.execute(query))
        self._identify()
        changed = {tablet for _, tablet in before ^ set(self._db.execute(query))}
        stale = {key for key, tablet in before if tablet in changed}
        self._db.executemany("DELETE FROM pairs WHERE edition = ?", [(key,) for key in stale])
        return changed

    def _identify(self) -> None:
        # Imported here, since only a change needs SciPy.
        from karum.corpus.identity import Witness, identify
        from karum.corpus.overlap import sketch

        sketches = dict(self._db.execute("SELECT edition, sketch FROM identities"))
        witnesses = {}
        for key, edition in self._editions("NOT superseded"):
            if key not in sketches:
                sketches[key] = sketch(edition.normal_source()) if edition.period == OLD_ASSYRIAN else ""
            witnesses[key] = Witness(edition.text_id, edition.file, edition.label, edition.aliases, sketches[key])
        identities = identify(list(witnesses.values()))
        positions: dict[str, int] = {}
        for key, text_id in self._db.execute("SELECT id, text_id FROM editions ORDER BY id"):
            positions.setdefault(identities[text_id].tablet, key)
        self._db.execute("DELETE FROM identities")
        self._db.executemany(
            "INSERT INTO identities VALUES (?, ?, ?, ?, ?)",
            (
                (key, (found := identities[each.text_id]).tablet, found.family, positions[found.tablet], each.sketch)
                for key, each in witnesses.items()
            ),
        )
        self._set_state("aligned", "")

    def add_lexicon_entry(self, entry: LexiconEntry, file: str) -> bool:
        row = [entry.kind, entry.spelling, entry.reading, entry.lexeme, file]
        return self._db.execute("INSERT OR IGNORE INTO lexicon VALUES (?, ?, ?, ?, ?)", row).rowcount > 0

    def add_definition(self, entry: Definition, file: str) -> bool:
        row = [entry.lexeme, entry.definition, entry.derived_from, file]
        return self._db.execute("INSERT OR IGNORE INTO dictionary VALUES (?, ?, ?, ?)", row).rowcount > 0

    def add_skipped(self, row: Skipped, file: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO skipped VALUES (?, ?, ?, ?)", [file, row.line, row.reason, row.content])

    def tablets(self, text_ids: Iterable[str] | None = None) -> Iterator[list[Reading]]:
        """Each tablet's readings, in order of first import. A tablet with no transliteration has none."""
        return (readings(*tablet) for tablet in self.editions(text_ids))

    def editions(self, text_ids: Iterable[str] | None = None) -> Iterator[tuple[str, str, dict[int, Edition]]]:
        """Each tablet's id, family and editions as they were imported. Any of a tablet's ids will find it."""
        chosen = """position IN (SELECT position FROM identities JOIN editions ON edition = id
                                 WHERE text_id IN (SELECT value FROM json_each(?)))"""
        condition, values = ("1", []) if text_ids is None else (chosen, [json.dumps(list(text_ids))])
        query = f"""SELECT tablet, family, json_group_array(edition) FROM identities
                    WHERE {condition} GROUP BY position ORDER BY position"""
        for tablet, family, keys in self._db.execute(query, values).fetchall():
            yield tablet, family, dict(self._editions("id IN (SELECT value FROM json_each(?))", keys))

    def find(self, name: str) -> list[Reading]:
        """The readings of the tablets that bear an id, label or alias, however it is spelt."""
        from karum.corpus.identity import names_of

        wanted = set(names_of(name, name, ()))
        editions = (edition for _, edition in self._editions("NOT superseded"))
        ids = [
            each.text_id
            for each in editions
            if each.text_id == name or wanted & set(names_of(each.text_id, each.label, each.aliases))
        ]
        return [reading for tablet in self.tablets(ids) for reading in tablet]

    def _editions(self, condition: str, *values: object) -> Iterator[tuple[int, Edition]]:
        rows = self._db.execute(
            f"""SELECT id, text_id, label, file, author, period, rules,
                       (SELECT group_concat(alias, char(0x1f)) FROM aliases WHERE edition = id),
                       {", ".join(_PASSAGE_COLUMNS)}
                FROM editions JOIN passages ON edition = id WHERE {condition} ORDER BY id, position""",
            values,
        )
        for (key, text_id, label, file, author, period, rules, aliases), run in groupby(rows, key=lambda row: row[:8]):
            passages = tuple(Passage(*row[8:]) for row in run)
            names = tuple(aliases.split("\x1f")) if aliases else ()
            yield key, Edition(text_id, label, file, passages, Author(author), period, names, _rules(rules))

    def pairs(self, reading: Reading) -> list[Pair]:
        """The reading's sentences in order; none if it has not been aligned."""
        query = f"SELECT {', '.join(_PAIR_COLUMNS)} FROM pairs WHERE edition = ? ORDER BY position"
        return [Pair(*row) for row in self._db.execute(query, [reading.key])]

    def needs_alignment(self) -> bool:
        return not self._state("aligned")

    def replace_pairs(self, pairs: Mapping[int, Sequence[Pair]]) -> None:
        """Call it within the transaction in which the readings were read."""
        self._db.execute("DELETE FROM pairs")
        self._insert_rows("pairs", _PAIR_COLUMNS, pairs.items())
        self._set_state("aligned", "yes")

    def lexicon(self) -> Iterable[LexiconEntry]:
        rows = self._db.execute("SELECT kind, spelling, reading, lexeme FROM lexicon ORDER BY 1, 2, 3, 4")
        return (LexiconEntry(*row) for row in rows)

    def dictionary(self) -> Iterable[Definition]:
        rows = self._db.execute("SELECT lexeme, definition, derived_from FROM dictionary ORDER BY 1, 2, 3")
        return (Definition(*row) for row in rows)

    def skipped(self) -> Iterable[tuple[str, Skipped]]:
        """The rows that were not imported, each with its file."""
        rows = self._db.execute("SELECT file, line, reason, content FROM skipped ORDER BY 1, 2")
        return ((file, Skipped(*row)) for file, *row in rows)


@lru_cache(maxsize=64)
def _rules(stored: str) -> Rules:
    return Rules(json.loads(stored))


def _digest(edition: Edition) -> str:
    content = [
        (each.transliteration, each.translation, each.language, each.anchor_word, each.anchor_number)
        for each in edition.passages
    ]
    facts: list[object] = [edition.label, edition.author, content]
    if edition.period != OLD_ASSYRIAN or edition.rules.tables:  # Otherwise it is the digest that format 1 stored.
        facts += [edition.period, edition.rules.tables]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
