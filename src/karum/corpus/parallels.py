"""Find the sentences that are most like another, by TF-IDF over words and pairs of words."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from karum.corpus.overlap import sketch

_FAINTEST = 0.15  # Cosine.


class Parallels:
    """An index of normalised sources."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._columns: dict[str, int] = {}
        rows = [[self._columns.setdefault(term, len(self._columns)) for term in _terms(each)] for each in sources]
        columns = np.array([column for row in rows for column in row], dtype=np.intp)
        texts = np.repeat(np.arange(len(rows)), list(map(len, rows))) if rows else columns
        self._weights = np.log((1 + len(rows)) / (1 + np.bincount(columns))) + 1
        norms = np.sqrt(np.bincount(texts, self._weights[columns] ** 2))
        shape = len(self._columns), len(rows)
        self._by_term = csr_array((self._weights[columns] / norms[texts], (columns, texts)), shape=shape)

    def nearest(self, source: str, count: int) -> list[int]:
        """Indices of the sources, the most alike first. Those with next to nothing in common are left out."""
        columns = [self._columns[term] for term in _terms(source) if term in self._columns]
        if not columns:
            return []
        weights = self._weights[columns]
        likeness = (weights / np.linalg.norm(weights)) @ self._by_term[columns]
        near = np.flatnonzero(likeness >= _FAINTEST)
        return [int(index) for index in near[np.argsort(-likeness[near], kind="stable")[:count]]]


def _terms(source: str) -> list[str]:
    words = sketch(source).split()
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))
