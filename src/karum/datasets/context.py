"""Dynamic context sampling: each time a sentence is drawn, others are joined to it."""

from collections.abc import Sequence
from random import Random


def size_law(most: int, geometric_share: float, p: float) -> list[float]:
    """P(K) for K from 1 to `most`: proportional to 1/K, mixed with a geometric law that is cut off there."""
    inverse = [1 / size for size in range(1, most + 1)]
    geometric = [(1 - p) ** before for before in range(most)]
    return [
        (1 - geometric_share) * one / sum(inverse) + geometric_share * other / sum(geometric)
        for one, other in zip(inverse, geometric, strict=True)
    ]


def neighbours(place: int, run: range, size: int, random: Random) -> list[int]:
    """`size` places in a row, Binomial(size - 1, ½) of them before `place`. What one side lacks, the other gives."""
    size = min(size, len(run))
    start = max(run.start, min(place - _left(size, random), run.stop - size))
    return list(range(start, start + size))


def from_anywhere(place: int, tablet: Sequence[int], size: int, random: Random) -> list[int]:
    others = random.sample([each for each in tablet if each != place], min(size, len(tablet)) - 1)
    others.insert(_left(len(others) + 1, random), place)
    return others


def _left(size: int, random: Random) -> int:
    return random.getrandbits(size - 1).bit_count()
