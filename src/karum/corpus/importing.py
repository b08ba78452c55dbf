"""Add files to the corpus."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from karum.corpus.conflicts import conflicts
from karum.corpus.languages import with_languages
from karum.corpus.store import Corpus
from karum.corpus.tablets import origin_of, readings
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, display_name
from karum.formats.records import OLD_ASSYRIAN, Edition, Record, Skipped
from karum.formats.sources import read_sources
from karum.notation.rules import NO_RULES, Rules

log = logging.getLogger(__name__)
_OLD_ASSYRIAN = re.compile(r"oa|old[ _-]?assyrian\b.*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ImportReport:
    new_editions: int
    new_lexicon_entries: int
    skipped_rows: int
    restored_sources: int
    tablets: int
    new_definitions: int
    completed_translations: int
    conflicts: int

    def __str__(self) -> str:
        return (
            f"Added {self.new_editions:,} editions, {self.new_lexicon_entries:,} lexicon entries and "
            f"{self.new_definitions:,} definitions; skipped {self.skipped_rows:,} rows; "
            f"restored {self.restored_sources:,} cut-short or damaged sources and {self.completed_translations:,} "
            f"translations; found {self.conflicts:,} conflicts. The corpus holds {self.tablets:,} tablets."
        )


def import_files(
    *paths: StrPath,
    corpus: StrPath | None = None,
    encoding: str = DEFAULT_ENCODING,
    period: str | None = None,
    rules: Rules = NO_RULES,
) -> ImportReport:
    """Add files, or folders of them, to the corpus. If a file can't be read, nothing is added.

    `period` overrules what the files say. `rules` stay with these editions, whose text is stored as written.
    """
    files = list(read_sources(paths, encoding))
    if not files:
        raise InputError("nothing to import: give tables, ATF or parallel line files, or a folder that holds some")
    return add_files(files, corpus, period, rules)


def add_files(
    files: list[tuple[StrPath, list[Record]]], corpus: StrPath | None, period: str | None, rules: Rules
) -> ImportReport:
    """All of them or none. The list is used up, to save memory."""
    counts: Counter[str] = Counter()
    with Corpus(corpus, create=True) as store, store.transaction():
        while files:
            counts += _add_file(store, *files.pop(0), period, rules)
        if counts["changes"]:
            counts += _report_findings(store, store.settle())
        return ImportReport(
            counts["editions"],
            counts["entries"],
            counts["skipped"],
            counts["sources"],
            len(store),
            counts["definitions"],
            counts["translations"],
            counts["conflicts"],
        )


def _add_file(
    store: Corpus, path: StrPath, records: Sequence[Record], period: str | None, rules: Rules
) -> Counter[str]:
    file = display_name(path) if str(path) == "-" else str(Path(path).resolve())
    records = [
        with_languages(replace(each, file=file, period=_period(period or each.period), rules=rules))
        if isinstance(each, Edition)
        else each
        for each in records
    ]
    counts = store.add_records(file, records)
    for row in (each for each in records if isinstance(each, Skipped)):
        where = "" if row.reason.startswith("page") else f", line {row.line}"
        log.warning("%s%s: skipped: %s", display_name(path), where, row.reason)
        counts["skipped"] += 1
    periods = Counter(each.period for each in records if isinstance(each, Edition))
    if set(periods) - {OLD_ASSYRIAN}:
        log.info(
            "%s: texts by period: %s",
            display_name(path),
            ", ".join(f"{count:,} {name}" for name, count in periods.items()),
        )
    return counts


def _period(name: str) -> str:
    name = " ".join(re.sub(r"[\[\]:;]", " ", name).split())  # These would break an origin.
    return OLD_ASSYRIAN if not name or _OLD_ASSYRIAN.fullmatch(name) else name


def _report_findings(store: Corpus, text_ids: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text_id, family, editions in store.editions(text_ids):
        tablet = readings(text_id, family, editions) if len(editions) > 1 else []
        for reading in tablet:
            if repair := reading.repair:
                origins = origin_of(reading.edition), origin_of(reading.better or reading.source)
                log.info("%s: %s: %s, from %s", text_id, repair, *origins)
                counts["translations" if reading.better else "sources"] += 1
        for conflict in conflicts(tablet):
            log.warning("%s", conflict)
            counts["conflicts"] += 1
    return counts
