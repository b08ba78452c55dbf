"""A sentence's confidence: the score that it may expect against a scholar's translation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from karum.translation.checks.findings import DIFFERENCES, Kind
from karum.translation.drafts import Sentence
from karum.translation.phrases import Phrases

CONFIDENCE = "confidence.npz"
_USUAL_WEIGHTS = np.array([-3.0, 3.5, 2.0, -0.3])  # With little to go by, a fit stays near these.
_PULL = 0.1
_MOST_FAULTS = 2


class Signs(NamedTuple):
    """What tells of a draft's worth."""

    likelihood: float  # The geometric mean of its tokens' probabilities.
    support: float
    faults: int

    @classmethod
    def of(cls, sentence: Sentence, phrases: Phrases) -> "Signs":
        faults = sum(each.kind in (*DIFFERENCES, Kind.UNREAD) for each in sentence.findings)
        return cls(sentence.likelihood, phrases.support(sentence.normal, sentence.translation), faults)

    def features(self) -> list[float]:
        return [1, self.likelihood, self.support, min(self.faults, _MOST_FAULTS)]


@dataclass(frozen=True, slots=True)
class Confidence:
    phrases: Phrases
    weights: NDArray[np.float64]

    @classmethod
    def fit(cls, phrases: Phrases, signs: Sequence[Signs], scores: Sequence[float]) -> Self:
        """Logistic regression, in which no fault can raise the confidence."""
        from scipy.optimize import least_squares
        from scipy.special import expit

        features = np.array([each.features() for each in signs]).reshape(len(signs), len(_USUAL_WEIGHTS))

        def errors(weights: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.append(expit(features @ weights) - scores, _PULL * (weights - _USUAL_WEIGHTS))

        bounds = [-np.inf, 0, 0, -np.inf], [np.inf, np.inf, np.inf, -0.1]
        return cls(phrases, least_squares(errors, _USUAL_WEIGHTS, bounds=bounds).x)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / CONFIDENCE, allow_pickle=False) as arrays:
            return cls(Phrases(arrays["keys"], arrays["shares"]), arrays["weights"])

    def save(self, folder: Path) -> None:
        np.savez(folder / CONFIDENCE, keys=self.phrases.keys, shares=self.phrases.shares, weights=self.weights)

    def of(self, sentence: Sentence) -> float:
        return 1 / (1 + math.exp(-float(self.weights @ Signs.of(sentence, self.phrases).features())))
