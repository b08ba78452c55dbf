"""Put each family of tablets wholly on one side."""

import hashlib
import heapq
from collections.abc import Mapping


def _draw(family: str) -> float:
    """From 0 to 1, by a hash, so that a family keeps its side as the corpus grows."""
    return int.from_bytes(hashlib.sha256(family.encode()).digest()[:4]) / 2**32


def is_drawn(family: str, share: float) -> bool:
    return _draw(family) < share


def assign_folds(sizes: Mapping[str, int], count: int) -> dict[str, int]:
    """From 1, and of nearly equal size: the largest families go first, each to the smallest fold."""
    folds = [(0, number) for number in range(1, min(count, len(sizes)) + 1)]
    assigned = {}
    for family in sorted(sizes, key=lambda family: (-sizes[family], _draw(family), family)):
        size, assigned[family] = folds[0]
        heapq.heapreplace(folds, (size + sizes[family], assigned[family]))
    return assigned
