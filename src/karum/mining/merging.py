"""Put the tablets that an LLM extracted in the place of those that the layout gave, without losing any text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from karum.mining.blocks import Block
from karum.mining.extraction import Extracted, covers
from karum.mining.pages import Line
from karum.mining.spelling import Speller
from karum.mining.tablets import Tablet


def merged(own: Sequence[Tablet], extracted: Iterable[Extracted], speller: Speller) -> list[Tablet | Extracted]:
    """In order of pages."""
    kept = _fullest(extracted)
    rivals = {index: {each for each in kept if each.overlaps(tablet)} for index, tablet in enumerate(own)}
    lost: set[Extracted] = set()
    while short := [
        left for index, group in rivals.items() if (left := group - lost) and not covers(list(left), own[index])
    ]:
        lost = lost.union(*short)
    tablets: list[Tablet | Extracted] = [own[index] for index, group in rivals.items() if not group - lost]
    for each in (each for each in kept if each not in lost):
        tablets.append(_succeeding(each, [own[index] for index, group in rivals.items() if each in group], speller))
    return sorted(tablets, key=lambda each: (each.boxes[0].page, each.boxes[0].top))


def _fullest(extracted: Iterable[Extracted]) -> list[Extracted]:
    """Of two windows' copies of a tablet, the longer."""
    kept: list[Extracted] = []
    taken: dict[Line, Block] = {}
    for each in sorted(extracted, key=lambda each: -sum(len(side) for pair in each.pairs for side in pair)):
        if all(taken.get(line, each.block) is each.block for line in each.source_lines):
            kept.append(each)
            taken |= dict.fromkeys(each.source_lines, each.block)
    return kept


def _succeeding(tablet: Extracted, replaced: Sequence[Tablet], speller: Speller) -> Extracted:
    """A page that was cut off or misread still is. Diacritics that another program lost are restored as ever."""
    pairs = [(speller.restored(source) if tablet.block.plain else source, target) for source, target in tablet.pairs]
    return replace(
        tablet,
        label=tablet.label or next((each.label for each in replaced if each.label), ""),
        pairs=pairs,
        confidence=min([tablet.confidence, *(each.confidence for each in replaced)]),
        doubts=(*tablet.doubts, *(doubt for each in replaced for doubt in each.doubts)),
    )
