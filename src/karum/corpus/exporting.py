"""Write the corpus out as a table."""

import logging
from collections import Counter
from collections.abc import Iterator

from karum.corpus.store import Corpus
from karum.corpus.tablets import REPEATED, Reading
from karum.errors import InputError
from karum.formats.files import StrPath, refuse_to_overwrite
from karum.formats.writers import output_format, write_records
from karum.notation import normalize_source, normalize_target

log = logging.getLogger(__name__)
COLUMNS = ("text_id", "label", "transliteration", "translation", "language", "origin")
# The passages of one row's transliteration, its translation, and the language.
_Row = tuple[list[str], str, str]


def export(
    out: StrPath,
    *,
    corpus: StrPath | None = None,
    level: str = "tablet",
    as_written: bool = False,
    format: str | None = None,
) -> None:
    """Write a row for each tablet or each sentence, in reading order. `-` is stdout."""
    if level not in ("tablet", "sentence"):
        raise InputError(f"the level is tablet or sentence, not '{level}'")
    format = output_format(format, out, "csv", ("csv", "tsv", "xlsx", "jsonl"))
    with Corpus(corpus) as store:
        refuse_to_overwrite(out, store.path)
        write_records(_records(store, level, as_written), COLUMNS, format, out)


def _records(store: Corpus, level: str, as_written: bool) -> Iterator[dict[str, str]]:
    notes: Counter[str] = Counter()
    for tablet in store.tablets():
        notes["tablets have no transliteration, and were left out"] += not tablet
        for reading in tablet:
            rows = _tablet_rows(reading, tablet) if level == "tablet" else _sentence_rows(reading, store, notes)
            for passages, translation, language in rows:
                source = "\n".join(passages) if as_written else " ".join(map(normalize_source, passages))
                if not as_written:  # Line breaks stay: they are the editor's sentence breaks.
                    translation = "\n".join(filter(None, map(normalize_target, translation.split("\n"))))
                cells = (reading.edition.text_id, reading.label, source, translation, language, reading.origin)
                yield dict(zip(COLUMNS, cells, strict=True))
    for note, count in (+notes).items():
        log.warning("%d %s", count, note)


def _tablet_rows(reading: Reading, tablet: list[Reading]) -> Iterator[_Row]:
    if not any(reading.excerpts(other) for other in tablet):
        passages = [passage.transliteration for passage in reading.source.passages]
        yield passages, reading.edition.translation, reading.edition.language


def _sentence_rows(reading: Reading, store: Corpus, notes: Counter[str]) -> Iterator[_Row]:
    pairs = store.pairs(reading)
    for pair in pairs:
        if not pair.rejection:
            yield [pair.transliteration], pair.translation, pair.language
        elif pair.rejection != REPEATED:  # What is not a pair is not shown as one.
            if pair.transliteration:
                yield [pair.transliteration], "", ""
            if pair.translation:
                yield [], pair.translation, pair.language
    if pairs:
        return
    if len(reading.edition.passages) > 1 and reading.edition.transliteration:
        yield from (([each.transliteration], each.translation, each.language) for each in reading.edition.passages)
    else:
        notes["tablets are not aligned, and were written whole; run `karum align` first"] += bool(
            reading.edition.translation
        )
        yield from _tablet_rows(reading, [])
