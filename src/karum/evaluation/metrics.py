"""The Deep Past Challenge's score: the geometric mean of corpus BLEU and chrF++."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from karum.errors import InputError


@dataclass(frozen=True, slots=True)
class Score:
    score: float
    bleu: float
    chrf: float
    signature: str

    def __str__(self) -> str:
        return f"score {self.score:.2f}  BLEU {self.bleu:.2f}  chrF++ {self.chrf:.2f}"


class Statistics:
    """sacrebleu's counts for each text, which give the score of any choice of texts."""

    def __init__(self, hypotheses: Sequence[str], references: Sequence[str]) -> None:
        if isinstance(hypotheses, str) or isinstance(references, str):
            raise InputError("score takes two lists of texts; score_files takes two paths")
        if len(hypotheses) != len(references):
            raise InputError(f"there are {len(hypotheses)} translations and {len(references)} references")
        if not len(references):
            raise InputError("there is nothing to score")
        self._metrics = BLEU(force=True), CHRF(word_order=2)  # `force` only silences a hint about tokenised text.
        # These are the two steps of `corpus_score`, which sacrebleu's own significance tests take apart in this way.
        self._counts = [
            np.array(each._extract_corpus_statistics(list(hypotheses), [list(references)])) for each in self._metrics
        ]
        self._signature = "BLEU {} chrF++ {}".format(*(each.get_signature() for each in self._metrics))

    def __len__(self) -> int:
        return len(self._counts[0])

    def score(self, chosen: Sequence[int] | NDArray[np.intp] | slice = slice(None)) -> Score:
        """Of the texts at these indices, each as often as it is named."""
        bleu, chrf = (
            metric._compute_score_from_stats(counts[chosen].sum(axis=0).tolist()).score
            for metric, counts in zip(self._metrics, self._counts, strict=True)
        )
        return Score(math.sqrt(bleu * chrf), bleu, chrf, self._signature)


def score(hypotheses: Sequence[str], references: Sequence[str]) -> Score:
    """Score the texts as they stand, with one reference each."""
    return Statistics(hypotheses, references).score()
