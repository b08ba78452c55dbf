"""Write the corpus out as a table."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from karum.corpus.store import Corpus
from karum.corpus.tablets import REPEATED, Reading, placed
from karum.errors import InputError
from karum.formats.files import StrPath, refuse_to_overwrite
from karum.formats.writers import output_format, write_records
from karum.notation import normalize_target
from karum.notation.lost_words import restore_lost_words

log = logging.getLogger(__name__)
COLUMNS = ("text_id", "label", "transliteration", "translation", "language", "origin")


@dataclass(frozen=True, slots=True)
class _Row:
    transliteration: str
    translation: str
    language: str
    place: str = ""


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
    format = output_format(format, out, "csv")
    with Corpus(corpus) as store:
        refuse_to_overwrite(out, store.path)
        write_records(_records(store, level, as_written), COLUMNS, format, out)


def _records(store: Corpus, level: str, as_written: bool) -> Iterator[dict[str, str]]:
    notes: Counter[str] = Counter()
    for tablet in store.tablets():
        notes["tablets have no transliteration, and were left out"] += not tablet
        for reading in tablet:
            if level == "sentence":
                rows = [] if reading.better else list(_sentence_rows(reading, store, as_written, notes))
            elif (reading.better and not as_written) or any(reading.excerpts(other) for other in tablet):
                rows = []
            else:
                rows = [_whole_row(reading, as_written)]
            for row in rows:
                origin = placed(reading.origin, row.place)
                cells = (reading.text_id, reading.label, row.transliteration, row.translation, row.language, origin)
                yield dict(zip(COLUMNS, cells, strict=True))
    for note, count in (+notes).items():
        log.warning("%d %s", count, note)


def _whole_row(reading: Reading, as_written: bool) -> _Row:
    edition = reading.edition
    if as_written:
        return _Row(reading.source.transliteration, edition.translation, edition.language)
    source = reading.source.normal_source()
    lines = restore_lost_words(source, edition.rules.target(edition.translation)).split("\n")
    # Line breaks stay: they are the editor's sentence breaks.
    return _Row(source, "\n".join(filter(None, map(normalize_target, lines))), edition.language)


def _sentence_rows(reading: Reading, store: Corpus, as_written: bool, notes: Counter[str]) -> Iterator[_Row]:
    edition, pairs = reading.edition, store.pairs(reading)
    for pair in pairs:
        source, target = (pair.transliteration, pair.translation) if as_written else (pair.source, pair.target)
        if not pair.rejection:
            yield _Row(source, target, pair.language, pair.place)
        elif pair.rejection != REPEATED:  # What is not a pair is not shown as one.
            if source:
                yield _Row(source, "", "", pair.place)
            if target:
                yield _Row("", target, pair.language, pair.place)
    if pairs:
        return
    if not edition.is_anchored and (len(edition.passages) > 1 or edition.passages[0].place):
        for each in edition.passages:
            source = each.transliteration if as_written else edition.normal_source(each.transliteration)
            target = each.translation if as_written else edition.normal_target(each.translation, source)
            yield _Row(source, target, each.language, each.place)
    else:
        notes["tablets are not aligned, and were written whole; run `karum align` first"] += bool(edition.translation)
        yield _whole_row(reading, as_written)
