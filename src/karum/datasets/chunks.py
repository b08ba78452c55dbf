"""Join consecutive sentences, as far as a byte-level model can take in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from karum.datasets.dataset import Example, runs_of


def chunks(examples: Sequence[Example], limit: int) -> Iterator[Example]:
    """Each has two or more sentences, and at most `limit` bytes of UTF-8 on either side. None overlaps another."""
    for run in runs_of(examples):
        groups: list[list[Example]] = [[]]
        for example in run:
            longer = joined([*groups[-1], example])
            if groups[-1] and max(len(longer.transliteration.encode()), len(longer.translation.encode())) > limit:
                groups.append([])
            groups[-1].append(example)
        yield from (joined(group) for group in groups if len(group) > 1)


def joined(run: Sequence[Example]) -> Example:
    source, target = " ".join(each.transliteration for each in run), " ".join(each.translation for each in run)
    return replace(run[0], transliteration=source, translation=target, quality=None)
