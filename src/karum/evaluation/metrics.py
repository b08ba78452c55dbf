"""The Deep Past Challenge's score: the geometric mean of corpus BLEU and chrF++."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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


def score(hypotheses: Sequence[str], references: Sequence[str]) -> Score:
    """Score the texts as they stand, with one reference each."""
    if isinstance(hypotheses, str) or isinstance(references, str):
        raise InputError("score takes two lists of texts; score_files takes two paths")
    if len(hypotheses) != len(references):
        raise InputError(f"there are {len(hypotheses)} translations and {len(references)} references")
    if not len(references):
        raise InputError("there is nothing to score")
    metrics = BLEU(force=True), CHRF(word_order=2)  # `force` only silences a hint about tokenised text.
    bleu, chrf = (metric.corpus_score(list(hypotheses), [list(references)]).score for metric in metrics)
    signature = f"BLEU {metrics[0].get_signature()} chrF++ {metrics[1].get_signature()}"
    return Score(math.sqrt(bleu * chrf), bleu, chrf, signature)
