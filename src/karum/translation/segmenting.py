"""Cut a text into the sentences that a model is given, and set aside what it can't read."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from karum.alignment.segmenter import Segmenter
from karum.notation import GAP, Rules, normalize_source
from karum.notation.model_input import model_input
from karum.notation.screening import Likeness, is_heading, is_transliteration, likeness
from karum.notation.words import source_words, written_spans

_BOUNDARY_LOG_ODDS = 0.5
_LONGEST_SENTENCE = 20  # Words.
_LONGEST_WORD = 100  # Characters.
_NOT_TRANSLITERATION = "this is not a transliteration, and was not translated"
_GAP_RUN = re.compile(f"{GAP}(?: {GAP})+")


@dataclass(frozen=True, slots=True)
class Segment:
    written: str
    source: str  # Model input.
    warnings: tuple[str, ...] = ()


def segment(text: str, segmenter: Segmenter, can_read: Callable[[str], bool], rules: Rules) -> Iterator[Segment]:
    for foreign, block in _blocks(text, rules):
        words = source_words(normalize_source(rules.source(block)))
        inputs = [model_input(word) for word in words]
        if foreign or not is_transliteration(" ".join(inputs)):
            yield Segment(block.strip(), GAP, (_NOT_TRANSLITERATION,))
            continue
        cuts = segmenter.cuts(inputs, _BOUNDARY_LOG_ODDS, _LONGEST_SENTENCE)
        for written, (start, end) in zip(written_spans(block, words, cuts), pairwise(cuts), strict=True):
            yield _readable_segment(written, inputs[start:end], can_read)


def _blocks(text: str, rules: Rules) -> Iterator[tuple[bool, str]]:
    """Runs of lines, with headings and remarks in prose apart from the transliteration around them."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) == 1:
        yield False, text
        return
    runs = groupby(lines, key=lambda line: is_heading(model_input(normalize_source(rules.source(line)))))
    blocks = [(foreign, "\n".join(run)) for foreign, run in runs]
    # A side mark between two remarks is nothing, but a text of side marks alone still needs its warning.
    yield from [(foreign, block) for foreign, block in blocks if foreign or normalize_source(block)] or blocks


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
