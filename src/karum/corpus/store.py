"""The SQLite file that holds a corpus."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Self

from karum.corpus.tablets import Pair, Reading, readings, revises
from karum.errors import InputError, KarumError
from karum.formats.files import StrPath
from karum.formats.records import Author, Edition, LexiconEntry, Passage, Skipped

CORPUS_FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"karu")
_LOCK_WAIT_SECONDS = 30


def corpus_path(path: StrPath | None = None) -> Path:
    return Path(path or os.environ.get("KARUM_CORPUS") or "karum.db")


class Corpus:
    """Tablets, their editions and their sentence pairs. Use it as a context manager."""

    def __init__(self, path: StrPath | None = None, *, create: bool = False) -> None:
        self.path = corpus_path(path)
        if not create and not self.path.exists():
            raise InputError(
                f"there is no corpus at {self.path}. Make one with `karum import`, or name it with --corpus."
            )
        try:
            self._db = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        except sqlite3.Error as error:
            raise InputError(f"cannot open the corpus {self.path}: {error}") from None
        try:
            self._check_format(create)
        except BaseException:
            self.close()
            raise

    def _check_format(self, create: bool) -> None:
        try:
            if create and not self._scalar("SELECT count(*) FROM sqlite_master"):
                self._create_tables()
            ours = self._scalar("PRAGMA application_id") == _APPLICATION_ID
        except sqlite3.OperationalError as error:
            raise KarumError(f"cannot use the corpus {self.path}: {error}") from None
        except sqlite3.DatabaseError:
            ours = False
        if not ours:
            raise InputError(f"{self.path} is not a karum corpus, or is damaged")
        if (version := self._scalar("PRAGMA user_version")) > CORPUS_FORMAT:
            raise InputError(
                f"{self.path} has corpus format {version}; this karum reads {CORPUS_FORMAT}. Upgrade karum."
            )

    def _create_tables(self) -> None:
        with self.transaction():
            if self._scalar("SELECT count(*) FROM sqlite_master"):
                return  # Another process was first.
            for statement in files(__package__).joinpath("schema.sql").read_text("utf-8").split(";\n"):
                self._db.execute(statement)
            self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            self._db.execute(f"PRAGMA user_version = {CORPUS_FORMAT}")

    def _scalar(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])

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
        return self._scalar("SELECT count(DISTINCT text_id) FROM editions")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the block's writes, or none."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def add_edition(self, edition: Edition) -> bool:
        """Store an edition unless it is there. One of the same text from the same file is superseded, and kept."""
        content = [
            (each.transliteration, each.translation, each.language, each.anchor_word, each.anchor_number)
            for each in edition.passages
        ]
        digest = hashlib.sha256(json.dumps([edition.label, edition.author, content]).encode()).hexdigest()
        query = "SELECT id, file, digest FROM editions WHERE text_id = ? AND NOT superseded"
        known = self._db.execute(query, [edition.text_id]).fetchall()
        if any(other == digest for _, _, other in known):
            return False
        if any(file == edition.file for _, file, _ in known):
            self._supersede(edition)
        key = self._db.execute(
            "INSERT INTO editions (text_id, label, file, author, digest) VALUES (?, ?, ?, ?, ?)",
            [edition.text_id, edition.label, edition.file, edition.author, digest],
        ).lastrowid
        self._db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(key, position, *astuple(passage)) for position, passage in enumerate(edition.passages)],
        )
        # New text may restore a source that was aligned while cut short.
        self._db.executemany("DELETE FROM pairs WHERE edition = ?", [(each,) for each, _, _ in known])
        return True

    def _supersede(self, new: Edition) -> None:
        for tablet in list(self._editions("AND text_id = ? AND file = ?", new.text_id, new.file)):
            for key, old in tablet.items():
                if revises(new, old):
                    self._db.execute("UPDATE editions SET superseded = 1 WHERE id = ?", [key])

    def add_lexicon_entry(self, entry: LexiconEntry, file: str) -> bool:
        row = [entry.kind, entry.spelling, entry.reading, entry.lexeme, file]
        return self._db.execute("INSERT OR IGNORE INTO lexicon VALUES (?, ?, ?, ?, ?)", row).rowcount > 0

    def add_skipped(self, row: Skipped, file: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO skipped VALUES (?, ?, ?, ?)", [file, *astuple(row)])

    def tablets(self, text_ids: Iterable[str] | None = None) -> Iterator[list[Reading]]:
        """Each tablet's readings, in order of first import. A tablet with no transliteration has none."""
        if text_ids is None:
            return map(readings, self._editions())
        chosen = json.dumps(list(text_ids))
        return map(readings, self._editions("AND text_id IN (SELECT value FROM json_each(?))", chosen))

    def _editions(self, condition: str = "", *values: str) -> Iterator[dict[int, Edition]]:
        rows = self._db.execute(
            f"""SELECT id, text_id, label, file, author,
                       line, transliteration, translation, language, anchor_word, anchor_number
                FROM editions AS this JOIN passages ON edition = id WHERE NOT superseded {condition}
                ORDER BY (SELECT min(id) FROM editions WHERE text_id = this.text_id), id, position""",
            values,
        )
        for _, tablet in groupby(rows, key=lambda row: row[1]):
            yield {
                key: Edition(text_id, label, file, tuple(Passage(*row[5:]) for row in passages), Author(author))
                for (key, text_id, label, file, author), passages in groupby(tablet, key=lambda row: row[:5])
            }

    def pairs(self, reading: Reading) -> list[Pair]:
        """The reading's sentences in order; none if it has not been aligned."""
        query = """SELECT transliteration, translation, language, method, confidence, rejection
                   FROM pairs WHERE edition = ? ORDER BY position"""
        return [Pair(*row) for row in self._db.execute(query, [reading.key])]

    def needs_alignment(self) -> bool:
        """Whether some translated edition has a source to be aligned with, and no pairs."""
        current = "FROM editions JOIN passages ON edition = id WHERE NOT superseded"
        query = f"""SELECT count(*) {current} AND translation != ''
                    AND id NOT IN (SELECT edition FROM pairs)
                    AND text_id IN (SELECT text_id {current} AND transliteration != '')"""
        return self._scalar(query) > 0

    def replace_pairs(self, pairs: Mapping[int, Sequence[Pair]]) -> None:
        with self.transaction():
            self._db.execute("DELETE FROM pairs")
            self._db.executemany(
                "INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((key, position, *astuple(pair)) for key in pairs for position, pair in enumerate(pairs[key])),
            )

    def lexicon(self) -> Iterable[LexiconEntry]:
        rows = self._db.execute("SELECT kind, spelling, reading, lexeme FROM lexicon ORDER BY 1, 2, 3, 4")
        return (LexiconEntry(*row) for row in rows)
