"""Intervals and paired tests, by drawing test sets anew from the one at hand (Koehn 2004)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from karum.evaluation.metrics import Statistics

RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Comparison:
    """`difference` is ours less theirs. `p_value` is two-sided."""

    score: float
    difference: float
    interval: tuple[float, float]
    p_value: float


def resampled_scores(statistics: Statistics) -> NDArray[np.float64]:
    """The draws depend only on the number of texts, so those of two systems are paired."""
    random, size = np.random.default_rng(0), len(statistics)
    return np.array([statistics.score(random.integers(size, size=size)).score for _ in range(RESAMPLES)])


def interval(values: NDArray[np.float64]) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def compare(ours: Statistics, theirs: Statistics) -> Comparison:
    difference = ours.score().score - (other := theirs.score().score)
    differences = resampled_scores(ours) - resampled_scores(theirs)
    # Centred on zero, the resampled differences show how large a one chance alone would give.
    as_large = int((np.abs(differences - differences.mean()) >= abs(difference)).sum())
    return Comparison(other, difference, interval(differences), (as_large + 1) / (RESAMPLES + 1))
