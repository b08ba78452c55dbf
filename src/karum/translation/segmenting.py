"""Cut a text into the sentences that a model is given, and set aside what it can't read."""

import math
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
_LONGEST_SENTENCE = 32  # Words. A cut that is only forced costs more than a long sentence does.
_LONGEST_PASSAGE = 50  # About 500 bytes.
_LONGEST_WORD = 100  # Characters.
_NOT_TRANSLITERATION = "this is not a transliteration, and was not translated"
_GAP_RUN = re.compile(f"{GAP}(?: {GAP})+")


@dataclass(frozen=True, slots=True)
class Segment:
    written: str
    source: str  # Normalised.
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Cutter:
    """`can_read` is that of a model that wants sentences. Without it, passages are left long."""

    segmenter: Segmenter
    can_read: Callable[[str], bool] | None
    rules: Rules

    @property
    def cuts_short(self) -> bool:
        return self.can_read is not None

    def segments(self, text: str) -> Iterator[Segment]:
        for foreign, block in _blocks(text, self.rules):
            words = source_words(normalize_source(self.rules.source(block)))
            inputs = [model_input(word) for word in words]
            if foreign or not is_transliteration(" ".join(inputs)):
                yield Segment(block.strip(), GAP, (_NOT_TRANSLITERATION,))
                continue
            limits = (_BOUNDARY_LOG_ODDS, _LONGEST_SENTENCE) if self.cuts_short else (math.inf, _LONGEST_PASSAGE)
            cuts = self.segmenter.cuts(inputs, *limits)
            for written, (start, end) in zip(written_spans(block, words, cuts), pairwise(cuts), strict=True):
                yield self._readable(written, list(zip(words[start:end], inputs[start:end], strict=True)))

    def sources(self, text: str) -> list[str]:
        return [each.source for each in self.segments(text)]

    def _readable(self, written: str, words: Sequence[tuple[str, str]]) -> Segment:
        """Each word comes normalised, and as model input."""
        unread = [word for _, word in words if len(word) > _LONGEST_WORD or (self.can_read and not self.can_read(word))]
        warnings = [f"'{word[:30]}' can't be read, and was taken as a gap" for word in unread]
        warnings += [
            f"'{word}' does not look like transliteration"
            for _, word in words
            if word not in unread and " " not in word and likeness(word) == Likeness.FOREIGN
        ]
        source = " ".join(GAP if word in unread else normal for normal, word in words)
        return Segment(written, _GAP_RUN.sub(GAP, source), tuple(dict.fromkeys(warnings)))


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
