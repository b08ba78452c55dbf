"""The best way to lay sentences along a source, by dynamic programming."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from karum.alignment.word_model import Floats

Scores = NDArray[np.float64]
_TEMPERATURE = 2.0  # Both directions count the same evidence.


@dataclass(frozen=True, slots=True)
class Costs:
    """What it costs, in log odds, to leave something unpaired."""

    run_of_words: float = 14.0
    last_words: float = 6.0
    each_word: float = 0.1
    sentence: float = 6.0
    sentence_after_the_end: float = 1.0

    def of_sentence(self, count: int) -> Scores:
        """At each position in a source of `count` words."""
        return np.append(np.full(count, self.sentence), self.sentence_after_the_end)


@dataclass(frozen=True, slots=True)
class Placement:
    """A sentence's words (none if it is unpaired), and how sure it is that they end there."""

    words: range
    sure_of_end: float


def place_sentences(spans: Sequence[Floats], count: int, costs: Costs) -> list[Placement]:
    """`spans[sentence][first word, length - 1]` scores each choice. Time: sentences × words × longest span."""
    positions, unpaired = np.arange(count + 1), costs.of_sentence(count)
    # ahead[s][j]: the best score of the sentences from s on, if the words before j are used up.
    ahead: list[Scores] = [-(costs.last_words + costs.each_word * (count - positions)) * (positions < count)]
    starts: list[Scores] = []
    for span in reversed(spans):
        ends = (positions[:-1, None] + 1 + np.arange(span.shape[1])).clip(max=count)
        start = np.append((span + ahead[0][ends]).max(axis=1), -np.inf)
        starts.insert(0, start)
        ahead.insert(0, np.maximum(_after_skip(start[::-1], costs)[::-1], ahead[0] - unpaired))

    placements = []
    position = 0
    behind: Scores = np.where(positions == 0, 0.0, -np.inf)
    for index, span in enumerate(spans):
        behind = _advance(behind, span, costs)
        skipped = positions[position:] - position
        options = starts[index][position:] - (costs.run_of_words + costs.each_word * skipped) * (skipped > 0)
        words = range(position, position)
        if options.max() >= ahead[index + 1][position] - unpaired[position]:
            first = position + int(options.argmax())
            rest = ahead[index + 1][first + 1 : first + 1 + span.shape[1]]
            position = first + 1 + int((span[first, : len(rest)] + rest).argmax())
            words = range(first, position)
        through = (behind + ahead[index + 1]) / _TEMPERATURE
        placements.append(Placement(words, min(1.0, float(1 / np.exp(through - through[position]).sum()))))
    return placements


def _after_skip(scores: Scores, costs: Costs) -> Scores:
    slope = costs.each_word * np.arange(len(scores))
    skipping: Scores = np.maximum.accumulate(scores + slope) - slope - costs.run_of_words
    return np.maximum(scores, skipping)


def _advance(behind: Scores, span: Floats, costs: Costs) -> Scores:
    """The best score up to each position, after one more sentence."""
    lengths = np.arange(span.shape[1])
    firsts = np.arange(len(span))[:, None] - lengths
    scores = np.where(firsts >= 0, _after_skip(behind, costs)[firsts] + span[firsts, lengths], -np.inf)
    paired: Scores = np.append(-np.inf, scores.max(axis=1))
    return np.maximum(paired, behind - costs.of_sentence(len(span)))
