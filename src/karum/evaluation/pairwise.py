"""Sentence metrics between every two texts of a pool, as [hypothesis, reference], from 0 to 1.

They equal sacrebleu's `sentence_chrf` and `sentence_bleu`, divided by 100.
"""

import string
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from karum.evaluation.ngrams import Counts, character_matches, word_matches

_BETA_SQUARED = 4


class Pool:
    """Each metric is worked out once, however many utilities use it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._words = [text.split() for text in texts]

    @cached_property
    def _characters(self) -> Counts:
        return character_matches(list(map("".join, self._words)), 6)

    @cached_property
    def chrf(self) -> Counts:
        return _f_score(self._characters)

    @cached_property
    def chrf_plus(self) -> Counts:
        words = list(map(chrf_words, self._words))
        return _f_score(np.concatenate([self._characters, word_matches(words, 2)]))

    @cached_property
    def bleu(self) -> Counts:
        matches = word_matches(list(map(bleu_words, self._texts)), 4)
        totals = matches.diagonal(axis1=1, axis2=2)[:, :, None]
        # Exponential smoothing: the kth order with no match counts as 1 / 2^k of one.
        precisions = np.where(matches > 0, matches, 0.5 ** (matches == 0).cumsum(axis=0)) / totals.clip(min=1)
        mean = (np.log(precisions) * (totals > 0)).sum(axis=0) / (totals > 0).sum(axis=0).clip(min=1)
        brevity = (1 - totals[0].T / totals[0].clip(min=1)).clip(max=0)
        return np.asarray(np.exp(mean + brevity) * (matches[0] > 0))

    @cached_property
    def score(self) -> Counts:
        return np.sqrt(self.bleu * self.chrf_plus)

    @cached_property
    def jaccard(self) -> Counts:
        """Of the sets of words between spaces."""
        (shared,) = word_matches([list(set(words)) for words in self._words], 1)
        return np.asarray(shared / (shared.diagonal() + shared.diagonal()[:, None] - shared).clip(min=1))


def bleu_words(text: str) -> list[str]:
    return _bleu_tokenizer()(text.rstrip()).split()


def chrf_words(words: Sequence[str]) -> list[str]:
    return [part for word in words for part in _chrf_parts(word)]


@lru_cache(maxsize=1 << 16)
def _chrf_parts(word: str) -> tuple[str, ...]:
    """chrF++ takes one mark off a word: the last, or else the first."""
    if len(word) > 1 and word[-1] in string.punctuation:
        return word[:-1], word[-1]
    return (word[0], word[1:]) if len(word) > 1 and word[0] in string.punctuation else (word,)


@cache
def _bleu_tokenizer() -> Callable[[str], str]:
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a  # It takes a tenth of a second to load.

    return Tokenizer13a()  # type: ignore[no-untyped-call]


def _f_score(matches: Counts) -> Counts:
    """Precision and recall are averaged over the orders that both texts have."""
    totals = matches.diagonal(axis1=1, axis2=2)
    precision = np.einsum("ohr,oh->hr", matches, 1 / totals.clip(min=1))
    present = (totals > 0).astype(float)
    divisor = (_BETA_SQUARED * precision + precision.T) * (present.T @ present)
    return np.asarray((1 + _BETA_SQUARED) * precision * precision.T / np.where(divisor > 0, divisor, 1))
