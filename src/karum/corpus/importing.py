"""Add files to the corpus."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from karum.corpus.languages import with_languages
from karum.corpus.store import Corpus
from karum.errors import InputError
from karum.formats.editions import NotImported, Record, read_records
from karum.formats.files import DEFAULT_ENCODING, StrPath, display_name
from karum.formats.records import Edition, LexiconEntry
from karum.formats.tables import TABLE_FORMATS

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ImportReport:
    new_editions: int
    new_lexicon_entries: int
    skipped_rows: int
    restored_sources: int
    tablets: int

    def __str__(self) -> str:
        return (
            f"Added {self.new_editions:,} editions and {self.new_lexicon_entries:,} lexicon entries; "
            f"skipped {self.skipped_rows:,} rows; restored {self.restored_sources:,} cut-short sources. "
            f"The corpus holds {self.tablets:,} tablets."
        )


def import_files(*paths: StrPath, corpus: StrPath | None = None, encoding: str = DEFAULT_ENCODING) -> ImportReport:
    """Add tables, or folders of them, to the corpus. If a file can't be read, nothing is added."""
    files = list(_read_all(paths, encoding))
    if not files:
        raise InputError(
            "nothing to import: give CSV, TSV, xlsx or JSONL files of tablets, or a folder that holds some"
        )
    touched: list[str] = []
    entries = skipped = 0
    with Corpus(corpus, create=True) as store, store.transaction():
        for path, records in files:
            file = display_name(path) if str(path) == "-" else str(Path(path).resolve())
            for record in records:
                if isinstance(record, Edition):
                    if store.add_edition(with_languages(replace(record, file=file))):
                        touched.append(record.text_id)
                elif isinstance(record, LexiconEntry):
                    entries += store.add_lexicon_entry(record, file)
                else:
                    log.warning("%s, line %d: skipped: %s", display_name(path), record.line, record.reason)
                    store.add_skipped(record, file)
                    skipped += 1
        return ImportReport(len(touched), entries, skipped, _report_repairs(store, set(touched)), len(store))


def _read_all(paths: tuple[StrPath, ...], encoding: str) -> Iterator[tuple[StrPath, list[Record]]]:
    for given in paths:
        found: list[StrPath] = [given]
        if Path(given).is_dir():
            tables = (each for each in sorted(Path(given).iterdir()) if each.suffix.lower() in TABLE_FORMATS)
            # Hidden files, and the lock files of open workbooks, hold no tablets.
            found = [each for each in tables if not each.name.startswith((".", "~$"))]
        for path in found:
            try:
                yield path, list(read_records(path, encoding))
            except NotImported as notice:
                log.info("%s", notice)


def _report_repairs(store: Corpus, text_ids: set[str]) -> int:
    restored = [each for tablet in store.tablets(text_ids) for each in tablet if each.restored]
    for reading in restored:
        log.info("%s: cut-short source restored from a fuller copy (%s)", reading.edition.text_id, reading.origin)
    return len(restored)
