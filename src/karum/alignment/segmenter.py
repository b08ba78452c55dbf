"""Where sentences begin in a source alone: logistic regression on the words around each boundary."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from karum.alignment.logistic import fit_logistic
from karum.notation.words import is_numeral

# Stored weights depend on the features and their hashing: changing either needs a new model format.
_BUCKETS = 1 << 17
_WINDOW = range(-3, 3)
_PENALTY = 2.0


@lru_cache(maxsize=1 << 16)
def _word_features(word: str) -> tuple[NDArray[np.int32], int, int]:
    """The word's buckets at each place in the window, and hashes of its ending and of itself."""
    word = "0" if word and is_numeral(word) else word
    signs = word.split("-")
    views = [
        f"={word}",
        f"<{signs[0]}",
        f">{signs[-1]}",
        f">>{signs[-2:]}",
        f"~{word[:1]}{word[-1:]}{min(len(signs), 4)}",
    ]
    buckets = [[crc32(f"{offset}{view}".encode()) % _BUCKETS for view in views] for offset in _WINDOW]
    return np.array(buckets, dtype=np.int32), crc32(views[2].encode()), crc32(views[0].encode())


def _features(words: Sequence[str]) -> NDArray[np.int64]:
    """[boundary, feature], for the boundary before each word but the first."""
    padding = [""] * -_WINDOW.start
    buckets, ending, whole = map(np.array, zip(*map(_word_features, [*padding, *words, *padding]), strict=True))
    here = np.arange(1, len(words)) + len(padding)
    singles = buckets[here[:, None] + _WINDOW, range(len(_WINDOW))].reshape(len(here), buckets[0].size)
    combined = [
        ending[here - 1] * 31 + whole[here],
        whole[here - 1] * 37 + whole[here],
        whole[here] * 41 + whole[here + 1],
    ]
    return np.column_stack([singles, *(each % _BUCKETS for each in combined)])


class Segmenter:
    def __init__(self, weights: NDArray[np.floating]) -> None:
        """`weights` has one for each bucket, and the bias last."""
        self.weights = weights.astype(np.float32)

    @classmethod
    def fit(cls, texts: Iterable[Sequence[Sequence[str]]]) -> Self:
        """Learn from texts, each a run of sentences, each a list of words."""
        from scipy.sparse import csr_array

        features, labels = [_features([""])], [np.zeros(0, dtype=bool)]
        for sentences in texts:
            words = [word for sentence in sentences for word in sentence]
            features.append(_features(words))
            labels.append(np.isin(np.arange(1, len(words)), np.cumsum([len(each) for each in sentences])))
        columns = np.pad(np.concatenate(features), ((0, 0), (0, 1)), constant_values=_BUCKETS)
        starts = np.arange(len(columns) + 1) * columns.shape[1]
        matrix = csr_array((np.ones(columns.size), columns.ravel(), starts), shape=(len(columns), _BUCKETS + 1))
        return cls(fit_logistic(matrix, np.concatenate(labels), _PENALTY))

    def log_odds(self, words: Sequence[str]) -> NDArray[np.float32]:
        """That a sentence begins at each word but the first."""
        return np.asarray(self.weights[_features(words)].sum(axis=1) + self.weights[-1])

    def cuts(self, words: Sequence[str], threshold: float, longest: int) -> list[int]:
        """Word indices from 0 to the end: each boundary with log odds over `threshold`, and more in long stretches."""
        if len(words) < 2:
            return [0, len(words)]
        odds = self.log_odds(words)
        cuts = [0]
        for end in [*(np.flatnonzero(odds > threshold) + 1).tolist(), len(words)]:
            cuts += _split_long(odds, cuts[-1], end, longest)
        return cuts

    def halve(self, words: Sequence[str]) -> list[Sequence[str]]:
        """Cut two or more words at their likeliest boundary away from the ends."""
        cut = _best_cut(self.log_odds(words), 0, len(words))
        return [words[:cut], words[cut:]]


def _best_cut(odds: NDArray[np.float32], start: int, end: int) -> int:
    margin = max(1, (end - start) // 5)
    return start + margin + int(odds[start + margin - 1 : end - margin].argmax())


def _split_long(odds: NDArray[np.float32], start: int, end: int, longest: int) -> list[int]:
    if end - start <= longest:
        return [end]
    halves = pairwise([start, _best_cut(odds, start, end), end])
    return [cut for first, last in halves for cut in _split_long(odds, first, last, longest)]
