"""Cut a text into the sentences that a model is given, and set aside what it can't read."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from karum.alignment.segmenter import Segmenter
from karum.notation import GAP, normalize_source
from karum.notation.model_input import model_input
from karum.notation.screening import Likeness, foreign_excess, likeness
from karum.notation.words import source_words, written_spans

_BOUNDARY_LOG_ODDS = 0.0
_LONGEST_SENTENCE = 30  # Words.
_LONGEST_WORD = 100  # Characters.
_NOT_TRANSLITERATION = "this is not a transliteration, and was not translated"
_GAP_RUN = re.compile(f"{GAP}(?: {GAP})+")


@dataclass(frozen=True, slots=True)
class Segment:
    written: str
    source: str  # Model input.
    warnings: tuple[str, ...] = ()


def segment(text: str, segmenter: Segmenter, can_read: Callable[[str], bool]) -> Iterator[Segment]:
    for foreign, block in _blocks(text):
        words = source_words(normalize_source(block))
        inputs = [model_input(word) for word in words]
        if foreign or not _is_transliteration(inputs):
            yield Segment(block.strip(), GAP, (_NOT_TRANSLITERATION,))
            continue
        cuts = segmenter.cuts(inputs, _BOUNDARY_LOG_ODDS, _LONGEST_SENTENCE)
        for written, (start, end) in zip(written_spans(block, words, cuts), pairwise(cuts), strict=True):
            yield _readable_segment(written, inputs[start:end], can_read)


def _blocks(text: str) -> Iterator[tuple[bool, str]]:
    """Runs of lines, with headings and remarks in prose apart from the transliteration around them."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) == 1:
        yield False, text
        return
    for foreign, run in groupby(lines, key=lambda line: foreign_excess(model_input(normalize_source(line))) > 0):
        block = "\n".join(run)
        if foreign or normalize_source(block) or not normalize_source(text):
            yield foreign, block


def _is_transliteration(words: Sequence[str]) -> bool:
    source = " ".join(words)
    has_letters = any(map(str.isalpha, source.replace(GAP, "")))
    if foreign_excess(source) < 0:
        return True
    # With no telling word, a text passes only if it is damaged, or all numbers: "I am a man" is four good signs.
    return bool(words) and foreign_excess(source) == 0 and (GAP in source or not has_letters)


def _readable_segment(written: str, words: Sequence[str], can_read: Callable[[str], bool]) -> Segment:
    unread = [word for word in words if len(word) > _LONGEST_WORD or not can_read(word)]
    warnings = [f"'{word[:30]}' can't be read, and was taken as a gap" for word in unread]
    warnings += [
        f"'{word}' does not look like transliteration"
        for word in words
        if word not in unread and " " not in word and likeness(word) == Likeness.FOREIGN
    ]
    source = " ".join(GAP if word in unread else word for word in words)
    return Segment(written, _GAP_RUN.sub(GAP, source), tuple(dict.fromkeys(warnings)))
