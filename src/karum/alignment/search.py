"""The best way to lay sentences along a source, by dynamic programming."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from karum.alignment.counts import Floats

Scores = NDArray[np.float64]
_TEMPERATURE = 2.0  # Both directions count the same evidence.


@dataclass(frozen=True, slots=True)
class Costs:
    """What it costs, in log odds, to leave something unpaired."""

    run_of_words: float
    last_words: float
    unlikely_break: float = 6.0  # At most: a translation may break off anywhere.
    each_word: float = 0.05
    sentence: float = 6.0
    sentence_after_the_end: float = 1.0


@dataclass(frozen=True, slots=True)
class Placement:
    """A sentence's words (none if it is unpaired), and how sure it is that they start and end there."""

    words: range
    sure_of_start: float
    sure_of_end: float


def place_sentences(spans: Sequence[Floats], breaks: Floats, costs: Costs) -> list[Placement]:
    """`spans[sentence][first word, length - 1]` scores each choice. Time: sentences × words × longest span.

    `breaks` scores each word as the first of a sentence, or of a run of words that no sentence translates.
    """
    count = len(breaks)
    positions = np.arange(count + 1)
    opening, slope = np.append(breaks, -np.inf), costs.each_word * positions
    leaving = breaks.clip(min=-costs.unlikely_break)
    skipping = np.append(leaving, -np.inf) - costs.run_of_words + slope
    unpaired = np.append(np.full(count, costs.sentence), costs.sentence_after_the_end)
    steps = np.arange(max(span.shape[1] for span in spans))
    ends, firsts = (positions[:-1, None] + 1 + steps).clip(max=count), positions[:-1, None] - steps

    # ahead[s][j]: the best score of the sentences from s on, if the words before j are used up.
    ahead: list[Scores] = [np.append(leaving - costs.last_words - slope[:0:-1], 0)]
    starts: list[Scores] = []
    for span in reversed(spans):
        start = opening + np.append((span + ahead[0][ends[:, : span.shape[1]]]).max(axis=1), 0)
        later = np.append(np.maximum.accumulate((start - slope)[::-1])[-2::-1], -np.inf)
        starts.insert(0, start)
        ahead.insert(0, np.maximum(np.maximum(start, skipping + later), ahead[0] - unpaired))

    placements = []
    position = 0
    behind: Scores = np.where(positions == 0, 0.0, -np.inf)
    for index, span in enumerate(spans):
        earlier = np.append(-np.inf, np.maximum.accumulate(behind + skipping)[:-1])
        ready = np.maximum(behind, earlier - slope)
        width = span.shape[1]
        paired = np.where(
            firsts[:, :width] >= 0, ((ready + opening)[:-1, None] + span)[firsts[:, :width], steps[:width]], -np.inf
        )
        behind = np.maximum(np.append(-np.inf, paired.max(axis=1)), behind - unpaired)

        options = (starts[index] - slope + skipping[position])[position:]
        options[0] = starts[index][position]
        words, sure_of_start = range(position, position), 0.0
        if options.max() >= ahead[index + 1][position] - unpaired[position]:
            first = position + int(options.argmax())
            rest = ahead[index + 1][first + 1 : first + 1 + width]
            position = first + 1 + int((span[first, : len(rest)] + rest).argmax())
            words, sure_of_start = range(first, position), _share(ready + starts[index], first)
        placements.append(Placement(words, sure_of_start, _share(behind + ahead[index + 1], position)))
    return placements


def _share(scores: Scores, chosen: int) -> float:
    return min(1.0, float(1 / np.exp((scores - scores[chosen]) / _TEMPERATURE).sum()))
