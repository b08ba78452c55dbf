"""The Deep Past Challenge's score: the geometric mean of corpus BLEU and chrF++."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from karum.errors import InputError
from karum.evaluation.ngrams import paired_characters, paired_words
from karum.evaluation.pairwise import bleu_words, chrf_words

_PAIRS_AT_ONCE = 50  # Small arrays stay in the processor's cache.


@dataclass(frozen=True, slots=True)
class Score:
    score: float
    bleu: float
    chrf: float
    signature: str

    def __str__(self) -> str:
        return f"score {self.score:.2f}  BLEU {self.bleu:.2f}  chrF++ {self.chrf:.2f}"


class Statistics:
    """The counts for each text from which sacrebleu scores any choice of texts. Its own counting is much slower."""

    def __init__(self, hypotheses: Sequence[str], references: Sequence[str]) -> None:
        if isinstance(hypotheses, str) or isinstance(references, str):
            raise InputError("score takes two lists of texts; score_files takes two paths")
        if len(hypotheses) != len(references):
            raise InputError(f"there are {len(hypotheses)} translations and {len(references)} references")
        if not len(references):
            raise InputError("there is nothing to score")
        self._metrics = BLEU(), CHRF(word_order=2)
        texts = [text for pair in zip(hypotheses, references, strict=True) for text in pair]
        parts = [texts[start : start + 2 * _PAIRS_AT_ONCE] for start in range(0, len(texts), 2 * _PAIRS_AT_ONCE)]
        self._counts = [np.concatenate(list(map(count, parts))) for count in (_bleu_counts, _chrf_counts)]
        for metric in self._metrics:
            metric.num_refs = 1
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


def _bleu_counts(texts: Sequence[str]) -> NDArray[np.intp]:
    """For hypotheses and references in turn: both lengths, the matches of each order, and the hypothesis's n-grams."""
    counts = paired_words(list(map(bleu_words, texts)), 4)
    return np.hstack([counts[:, 0, :2], counts[:, :, 2], counts[:, :, 0]])


def _chrf_counts(texts: Sequence[str]) -> NDArray[np.intp]:
    words = [text.split() for text in texts]
    characters = paired_characters(list(map("".join, words)), 6)
    counts = np.hstack([characters, paired_words(list(map(chrf_words, words)), 2)])
    counts[:, :, 0] *= counts[:, :, 1] > 0  # An order that the reference is too short for does not count.
    return counts.reshape(len(counts), -1)


def score(hypotheses: Sequence[str], references: Sequence[str]) -> Score:
    """Score the texts as they stand, with one reference each."""
    return Statistics(hypotheses, references).score()
