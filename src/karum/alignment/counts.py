"""How often each source stem has been linked with each target stem. Stems are known only by their hashes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Keys = NDArray[np.uint64]
ANY = np.zeros(1, dtype=np.uint64)  # In place of a stem, it gives the total over all stems.
_HALF = np.uint64(32)


def link_keys(targets: Keys, sources: Keys) -> Keys:
    return targets << _HALF | sources


@dataclass(frozen=True, slots=True)
class Counts:
    """A sparse table, which also holds each stem's total. `keys` are sorted, and there is always one."""

    keys: Keys
    values: Floats

    @classmethod
    def of_links(cls, keys: Keys, weights: Floats) -> Self:
        targets = keys >> _HALF << _HALF
        every = np.concatenate([keys, targets, keys - targets, np.zeros_like(keys)])
        return cls._merged(every, np.tile(weights, 4))

    @classmethod
    def sum(cls, tables: Iterable["Counts"]) -> Self:
        listed = [NO_COUNTS, *tables]
        return cls._merged(*map(np.concatenate, zip(*((each.keys, each.values) for each in listed), strict=True)))

    @classmethod
    def _merged(cls, keys: Keys, weights: Floats) -> Self:
        distinct, index = np.unique(np.append(keys, ANY), return_inverse=True)
        return cls(distinct, np.bincount(index, np.append(weights, 0)).astype(np.float32))

    def without_rare(self, least: float) -> Self:
        links = (self.keys >> _HALF > 0) & (self.keys << _HALF > 0) & (self.values >= least)
        return self.of_links(self.keys[links], self.values[links])

    def __getitem__(self, keys: Keys) -> Floats:
        places = np.searchsorted(self.keys, keys, side="right") - 1
        return np.asarray(self.values[places] * (self.keys[places] == keys))


NO_COUNTS = Counts(ANY, np.zeros(1, dtype=np.float32))
