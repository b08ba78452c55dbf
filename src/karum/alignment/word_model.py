"""Word-translation probabilities: IBM Model 1 (Brown et al. 1993), in both directions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from karum.notation import GAP
from karum.notation.names import sound
from karum.notation.words import is_numeral

Floats = NDArray[np.float32]
Ids = NDArray[np.intp]
_ITERATIONS = 5
_PRIOR_COUNT = 1.5  # How many sightings weigh as much as knowing nothing.
_LOGOGRAM = re.compile(r"[A-ZŠÀ-Ú][^-]*")


@lru_cache(maxsize=1 << 17)
def source_stem(word: str) -> str:
    if is_numeral(word) or word == GAP:
        return word
    logogram = _LOGOGRAM.match(word)
    return logogram[0] if logogram else sound(word.removesuffix("-ma") if word.count("-") > 1 else word)[:6]


def target_stem(word: str) -> str:
    return word.lower().removesuffix("'s").removesuffix("s")[:6]


class Vocabulary:
    def __init__(self) -> None:
        self._ids: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def ids(self, stems: Iterable[str]) -> Ids:
        return np.array([self._ids.setdefault(stem, len(self._ids)) for stem in stems], dtype=np.intp)


@dataclass(frozen=True, slots=True)
class Sighting:
    """The stem ids of one sentence pair."""

    tablet: str
    source: Ids
    target: Ids


class WordModel:
    """How much likelier each word makes each other word.

    A tablet is judged without its own counts; otherwise each rare word would confirm wherever it was last put.
    """

    def __init__(self, sightings: Sequence[Sighting], size: int) -> None:
        nothing = np.zeros(0, dtype=np.intp)
        sources = np.concatenate([nothing, *(each.source for each in sightings)])
        targets = np.concatenate([nothing, *(each.target for each in sightings)])
        self._cells: dict[str, list[slice]] = defaultdict(list)
        rows, columns = [nothing], [nothing]
        row = column = cell = 0
        for each in sightings:  # One cell for each target word and source word of a pair.
            height, width = len(each.target), len(each.source)
            rows.append(np.repeat(np.arange(row, row + height), width))
            columns.append(np.tile(np.arange(column, column + width), height))
            self._cells[each.tablet].append(slice(cell, cell + height * width))
            row, column, cell = row + height, column + width, cell + height * width
        target_token, source_token = np.concatenate(rows), np.concatenate(columns)
        self._target, self._source = targets[target_token], sources[source_token]
        _, link = np.unique(self._target * size + self._source, return_inverse=True)
        forward = _expected_links(link, target_token, self._source)
        backward = _expected_links(link, source_token, self._target)
        self._weights = (forward + backward) / 2
        self._counts = csr_array((self._weights, (self._target, self._source)), shape=(size, size))
        self._target_totals, self._source_totals = self._counts.sum(axis=1), self._counts.sum(axis=0)
        self._total = float(self._weights.sum()) + 1

    def lift(self, tablet: str, target: Ids, source: Ids) -> tuple[Floats, Floats, Floats]:
        """p(e, f) / p(e)p(f) as [target, source], and how well each target and source word is known, from 0 to 1."""
        targets, target_index = np.unique(target, return_inverse=True)
        sources, source_index = np.unique(source, return_inverse=True)
        own = np.zeros((len(targets), len(sources)))
        for cells in self._cells.get(tablet, ()):
            seen_target, seen_source = self._target[cells], self._source[cells]
            rows = np.searchsorted(targets, seen_target).clip(max=len(targets) - 1)
            columns = np.searchsorted(sources, seen_source).clip(max=len(sources) - 1)
            here = (targets[rows] == seen_target) & (sources[columns] == seen_source)
            np.add.at(own, (rows, columns), self._weights[cells] * here)
        counts = (self._counts[targets][:, sources].toarray() - own).clip(min=0)
        target_seen = (self._target_totals[targets] - own.sum(axis=1)).clip(min=0) + _PRIOR_COUNT
        source_seen = (self._source_totals[sources] - own.sum(axis=0)).clip(min=0) + _PRIOR_COUNT
        target_known, source_known = 1 - _PRIOR_COUNT / target_seen, 1 - _PRIOR_COUNT / source_seen
        unknown = 1 - np.outer(target_known, source_known)
        lift = counts * self._total / np.outer(target_seen, source_seen) + unknown
        return (
            lift[target_index][:, source_index].astype(np.float32),
            target_known[target_index].astype(np.float32),
            source_known[source_index].astype(np.float32),
        )


def _expected_links(link: Ids, token: Ids, given: Ids) -> NDArray[np.float64]:
    """Expectation-maximisation: each token spreads one count over the words that may have produced it."""
    weights = np.ones(len(link))
    for _ in range(_ITERATIONS):
        weights /= np.bincount(token, weights)[token]
        # Smoothing keeps a rare word from collecting all that its sentence leaves unexplained (Moore 2004).
        weights = np.bincount(link, weights)[link] / (np.bincount(given, weights) + 5)[given]
    weights /= np.bincount(token, weights)[token]
    return weights
