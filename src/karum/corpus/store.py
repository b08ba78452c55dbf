"""A corpus: what is stored in it, and what is read from it."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Self

from karum.corpus import database
from karum.corpus.additions import add_records, add_renderings
from karum.corpus.corrections import FILE, Corrections
from karum.corpus.decisions import Decisions
from karum.corpus.languages import ENGLISH
from karum.corpus.rows import insert_parts, read_editions, read_pairs
from karum.corpus.sentences import Excerpt, Provenance, excerpts, provenances
from karum.corpus.state import State, note_revision
from karum.corpus.tablets import BY_PERSON, Pair, Reading, readings
from karum.formats.files import StrPath
from karum.formats.records import (
    Author,
    Definition,
    Edition,
    LexiconEntry,
    Made,
    ParsedWord,
    Record,
    Skipped,
)
from karum.notation import NORMALIZER_VERSION

# Identities and normalised pairs are worked out again when this changes. Raise the second number with their rules.
_DERIVED_WITH = f"{NORMALIZER_VERSION}.1"
Ranges = list[list[int]]  # For each link, how many sentences and how many words it takes.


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
        return (
            database.format_of(self._db) == database.CORPUS_FORMAT and State.DERIVED_WITH.get(self._db) == _DERIVED_WITH
        )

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
        self.corrections.rekey()
        State.DERIVED_WITH.set(self._db, _DERIVED_WITH)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise database.failure(self.path, error) from error

    def close(self) -> None:
        self._db.close()

    def __len__(self) -> int:
        """The number of tablets."""
        return database.scalar(self._db, "SELECT count(DISTINCT tablet) FROM identities")

    def count_published(self) -> int:
        """The number of tablets, less the user's corrections."""
        query = f"SELECT count(DISTINCT tablet) FROM identities JOIN editions ON edition = id WHERE file != '{FILE}'"
        return database.scalar(self._db, query)

    def count_entries(self) -> int:
        """Of the lexicon and the dictionary together."""
        return database.scalar(self._db, "SELECT (SELECT count(*) FROM lexicon) + (SELECT count(*) FROM dictionary)")

    @property
    def corrections(self) -> Corrections:
        return Corrections(self._db)

    @property
    def decisions(self) -> Decisions:
        return Decisions(self._db)

    def state(self, key: State) -> str:
        return key.get(self._db)

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self._db)

    def snapshot(self) -> AbstractContextManager[None]:
        """Read the corpus as it stands now, whatever other processes try to write."""
        return database.transaction(self._db, "DEFERRED")

    def add_records(self, file: str, records: Sequence[Record]) -> Counter[str]:
        """Within a transaction. Call `settle` once all files are added."""
        before, counts = self._db.total_changes, add_records(self._db, file, records)
        if self._db.total_changes > before:
            note_revision(self._db)
        return counts

    def add_renderings(self, editions: Sequence[Edition]) -> int:
        """Store versions or labels, within a transaction. Returns how many are new."""
        if count := add_renderings(self._db, editions):
            self._identify()
        return count

    def settle(self) -> set[str]:
        """Work out the tablets anew. Those whose editions have changed are returned, and lose their pairs unless a
        person has reviewed any.
        """
        query = "SELECT edition, tablet FROM identities"
        before = set(self._db.execute(query))
        self._identify()
        changed = {tablet for _, tablet in before ^ set(self._db.execute(query))}
        stale = {key for key, tablet in before if tablet in changed} - self.reviewed()
        self._db.executemany("DELETE FROM pairs WHERE edition = ?", [(key,) for key in stale])
        return changed

    def _identify(self) -> None:
        from karum.corpus.settling import store_identities  # Only a change needs SciPy.

        store_identities(self._db)

    def tablets(self, text_ids: Iterable[str] | None = None) -> Iterator[list[Reading]]:
        """Each tablet's readings, in order of first import. A tablet with no transliteration has none."""
        return (readings(*tablet) for tablet in self.editions(text_ids))

    def editions(self, text_ids: Iterable[str] | None = None) -> Iterator[tuple[str, str, dict[int, Edition]]]:
        """Each tablet's id, family and editions as they were imported. Any of a tablet's ids will find it."""
        chosen = """position IN (SELECT position FROM identities JOIN editions ON edition = id
                                 WHERE text_id IN (SELECT value FROM json_each(?1))
                                    OR tablet IN (SELECT value FROM json_each(?1)))"""
        condition, values = ("1", []) if text_ids is None else (chosen, [json.dumps(list(text_ids))])
        query = f"""SELECT tablet, family, json_group_array(edition) FROM identities
                    WHERE {condition} GROUP BY position ORDER BY position"""
        for tablet, family, keys in self._db.execute(query, values).fetchall():
            yield tablet, family, dict(read_editions(self._db, "id IN (SELECT value FROM json_each(?))", keys))

    def renderings(self) -> list[Reading]:
        """The versions and labels that `enrich` has made."""
        query = "SELECT DISTINCT tablet FROM identities JOIN editions ON edition = id WHERE parent"
        tablets = self.tablets([tablet for (tablet,) in self._db.execute(query)])
        return [reading for tablet in tablets for reading in tablet if reading.edition.parent]

    def find(self, name: str) -> list[Reading]:
        """The readings of the tablets that bear an id, label or alias, however it is spelt."""
        from karum.corpus.links import names_of

        wanted = set(names_of(name, name, ()))
        editions = read_editions(self._db, "NOT superseded")
        keys = [key for key, each in editions if wanted & set(names_of(each.text_id, each.label, each.aliases))]
        query = "SELECT tablet FROM identities WHERE edition IN (SELECT value FROM json_each(?))"
        ids = [name, *(tablet for (tablet,) in self._db.execute(query, [json.dumps(keys)]))]
        return [reading for tablet in self.tablets(ids) for reading in tablet]

    def pairs(self, reading: Reading) -> list[Pair]:
        """The reading's sentences in order; none if it has not been aligned."""
        pairs, edition = read_pairs(self._db, reading.key), reading.edition
        return self.decisions.of_version(edition.parent, pairs) if edition.made == Made.VERSION else pairs

    def english_sources(self, tablet: Sequence[Reading]) -> list[str]:
        """For each of people's editions of a tablet, the normalised words that have English."""
        people = (self.pairs(each) for each in tablet if each.edition.author != Author.MACHINE)
        return [" ".join(each.source for each in pairs if each.language == ENGLISH) for pairs in people]

    def needs_alignment(self) -> bool:
        return not State.ALIGNED.get(self._db) or bool(State.UNSETTLED.get(self._db))

    def reviewed(self) -> set[int]:
        """The keys of the editions that have a person's pair."""
        return {key for (key,) in self._db.execute(f"SELECT edition FROM pairs WHERE method = '{BY_PERSON}'")}

    def replace_pairs(self, pairs: Mapping[int, Sequence[Pair]]) -> None:
        """Call it within the transaction in which the readings were read. Reviewed editions keep theirs."""
        reviewed = self.reviewed()
        self._db.execute(
            "DELETE FROM pairs WHERE edition NOT IN (SELECT value FROM json_each(?))", [json.dumps(list(reviewed))]
        )
        insert_parts(self._db, "pairs", (each for each in pairs.items() if each[0] not in reviewed))
        self.decisions.carry_over()
        State.ALIGNED.set(self._db, "yes")
        note_revision(self._db)

    def excerpts(self) -> Iterator[Excerpt]:
        return excerpts(self._db)

    def provenance(self, key: int) -> Provenance:
        return provenances(self._db, [key])[key]

    def breaks(self) -> dict[str, Ranges]:
        """The sentence breaks that LLMs have given, by the digest of what they were shown."""
        return {key: json.loads(ranges) for key, ranges in self._db.execute("SELECT digest, ranges FROM breaks")}

    def add_breaks(self, model: str, breaks: Mapping[str, Ranges]) -> None:
        """Within a transaction. They take effect with the next alignment."""
        rows = [(key, model, json.dumps(ranges)) for key, ranges in breaks.items()]
        self._db.executemany("INSERT OR REPLACE INTO breaks VALUES (?, ?, ?)", rows)
        State.ALIGNED.set(self._db, "")

    def forget_breaks(self) -> None:
        self._db.execute("DELETE FROM breaks")

    def parses(self, text_id: str) -> list[ParsedWord]:
        """OARE's analysis of a tablet's words; none unless `enrich` has added it."""
        rows = self._db.execute("SELECT words FROM parses WHERE text_id = ?", [text_id])
        return [ParsedWord(*word) for (words,) in rows for word in json.loads(words)]

    def add_parses(self, text_id: str, words: Sequence[ParsedWord]) -> None:
        self._db.execute("INSERT OR REPLACE INTO parses VALUES (?, ?)", [text_id, json.dumps(words)])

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
