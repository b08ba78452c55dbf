"""The stretches in which two texts differ."""

from collections.abc import Iterable, Iterator

from rapidfuzz.distance import MatchingBlock


def unmatched(blocks: Iterable[MatchingBlock]) -> Iterator[tuple[slice, slice]]:
    """What each text has before, between and after the blocks that they share. One of the two may be empty."""
    our_end = their_end = 0
    for block in blocks:
        if block.a > our_end or block.b > their_end:
            yield slice(our_end, block.a), slice(their_end, block.b)
        our_end, their_end = block.a + block.size, block.b + block.size
