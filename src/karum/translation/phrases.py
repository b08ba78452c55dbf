"""How usual a draft's wording is for its source, by the pairs that the model was trained on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from karum.notation import GAP
from karum.notation.model_input import model_input
from karum.notation.names import names_in_english
from karum.notation.words import is_numeral

Hashes = NDArray[np.uint32]
_TOKEN = re.compile(rf"{GAP}|[\w'ʾ-]+|\S")
_PRIOR_COUNT = 2
_FAINTEST = 0.15
_MIXER = np.uint32(0x9E3779B1)


def _hashes(terms: Iterable[str]) -> Hashes:
    return np.array([crc32(term.encode()) for term in terms], dtype=np.uint32)


def _cues(source: str) -> Hashes:
    """The source's words, and its pairs of words."""
    words = ["^", *("0" if is_numeral(word) else word for word in model_input(source).split()), "$"]
    return _hashes({*words, *map(" ".join, pairwise(words))})


def _phrases(english: str) -> Hashes:
    """Its pairs of tokens. Which number or name stands in one is the source's doing."""
    names = set(names_in_english(english))
    tokens = [
        "0" if is_numeral(each) else "N" if each.removesuffix("'s") in names else each
        for each in _TOKEN.findall(english)
    ]
    return _hashes(map(" ".join, pairwise(["^", *tokens])))


def _keys(phrases: Hashes, cues: Hashes) -> Hashes:
    return np.asarray(phrases * _MIXER + cues, dtype=np.uint32)


@dataclass(frozen=True, slots=True)
class Phrases:
    """For a phrase and a cue, the share of that cue's sentences that have the phrase, in 255ths. `keys` are sorted."""

    keys: Hashes
    shares: NDArray[np.uint8]

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        from scipy.sparse import csr_array

        sides = zip(*((np.unique(_phrases(english)), _cues(source)) for source, english in pairs), strict=True)
        terms, matrices = [], []
        for rows in sides:
            distinct, columns = np.unique(np.concatenate(rows), return_inverse=True)
            terms.append(distinct)
            matrices.append(csr_array((np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)]))))
        together = (matrices[0].T @ matrices[1]).tocoo()
        shares = together.data / (matrices[1].sum(axis=0)[together.col] + _PRIOR_COUNT)
        kept = (together.data > 1) & (shares >= _FAINTEST)
        keys, first = np.unique(_keys(terms[0][together.row[kept]], terms[1][together.col[kept]]), return_index=True)
        # There is always a key at or below any other.
        return cls(np.append(np.uint32(0), keys), np.append(0, 255 * shares[kept][first]).astype(np.uint8))

    def support(self, source: str, english: str) -> float:
        """From 0 to 1: the mean, over the draft's phrases, of the share that its best cue gives each."""
        keys = _keys(_phrases(english)[:, None], _cues(source))
        places = np.searchsorted(self.keys, keys, side="right") - 1
        return float((self.shares[places] * (self.keys[places] == keys)).max(axis=1).sum() / 255 / max(1, len(keys)))
