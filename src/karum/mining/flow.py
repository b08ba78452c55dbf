"""The lines of a page in reading order. Two columns of text are read one after the other."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from karum.mining.furniture import mark_footnotes
from karum.mining.headings import COMMENTARY, TRANSLATION, TRANSLITERATION, label_in
from karum.mining.leaning import leaning
from karum.mining.pages import Line, Page, Role

_NARROWEST, _WIDE = 0.65, 1.7  # Gaps, in ems.


def reading_order(page: Page) -> list[Line]:
    """Without running heads and footnotes. The page's own lines become those of its columns."""
    heads = [line for line in page.lines if line.role == Role.RUNNING_HEAD]
    body = [line for line in page.lines if line.role != Role.RUNNING_HEAD]
    if not page.plain and body:
        body = _in_columns(body)
        mark_footnotes(body)
    page.lines = heads + body
    return [line for line in body if line.role != Role.FOOTNOTE]


def _in_columns(lines: list[Line]) -> list[Line]:
    openings = _openings(lines)
    gutter = _gutter(lines, openings)
    cuts = {line: _cut(line, openings[line], gutter) for line in lines}
    ordered: list[Line] = []
    for crosses, run in groupby(lines, key=lambda line: cuts[line] is None):
        region = list(run)
        sides = [] if crosses else [(line.words[: cuts[line]], line.words[cuts[line] :]) for line in region]
        if any(left for left, _ in sides) and any(right for _, right in sides):
            columns = [
                [
                    Line(line.page, line.y, both[side], side + 1)
                    for line, both in zip(region, sides, strict=True)
                    if both[side]
                ]
                for side in (0, 1)
            ]
            if _flows(*columns):
                for column in columns:
                    mark_footnotes(column)
                region = columns[0] + columns[1]
        ordered += region
    return ordered


def _openings(lines: Sequence[Line]) -> dict[Line, list[int]]:
    """The words that could begin a column. Justified prose has wide spaces too, but they do not line up."""
    gaps = {
        line: {
            index: gap
            for index, (before, after) in enumerate(pairwise(line.words), 1)
            if (gap := (after.left - before.right) / line.size) > _NARROWEST
        }
        for line in lines
    }
    edges = Counter(round(line.words[index].left) for line in lines for index in (0, *gaps[line]))

    def opens(line: Line, index: int) -> bool:
        edge, gap = round(line.words[index].left), gaps[line][index]
        if gap < 3 and line.words[index - 1].text.rstrip(".'’").isdigit() and index - 1 in (0, *gaps[line]):
            return False  # A number in a margin goes with its line.
        return gap > _WIDE or edges[edge - 1] + edges[edge] + edges[edge + 1] > 2

    return {line: [index for index in gaps[line] if opens(line, index)] for line in lines}


def _gutter(lines: Sequence[Line], openings: dict[Line, list[int]]) -> float:
    """The first place near the middle that the fewest lines cross."""
    starts = np.sort([line.words[index].left for line in lines for index in (0, *openings[line])])
    ends = np.sort([line.words[index - 1].right for line in lines for index in (0, *openings[line])])
    share = (starts - starts[0]) / max(1, ends[-1] - starts[0])
    places = np.sort([(starts[0] + ends[-1]) / 2, *starts[(share > 0.3) & (share < 0.75)] - 0.05])
    return float(places[(np.searchsorted(starts, places) - np.searchsorted(ends, places)).argmin()])


def _cut(line: Line, openings: Sequence[int], gutter: float) -> int | None:
    """How many words are left of the gutter, unless the line runs across it."""
    if line.right <= gutter or line.left >= gutter:
        return len(line.words) * (line.right <= gutter)
    return next((index for index in openings if line.words[index - 1].right <= gutter <= line.words[index].left), None)


def _flows(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Whether the right column continues the left one, and is not its translation."""
    leans = [[leaning(line.words) for line in column] for column in (left, right)]
    if sum(value >= 1 for value in leans[1]) >= max(2, 0.15 * len(right)):
        return True
    if any(TRANSLITERATION.fullmatch(line.text) for line in left) and TRANSLATION.fullmatch(right[0].text):
        return False  # The headings of a table.

    def is_beside(line: Line) -> bool:
        return any(abs(line.y - other.y) < 0.8 * line.size for other in right)

    def is_heading(line: Line) -> bool:
        return bool(label_in(line, line.is_bold) or TRANSLATION.fullmatch(line.text) or COMMENTARY.fullmatch(line.text))

    if any(is_heading(line) and is_beside(line) for line in left):
        return True
    if any(
        line.y > right[0].y and label_in(line, line.is_bold) and abs(line.y - other.y) < line.size
        for line in right
        for other in left
    ):
        return True
    prose = [line for line, value in zip(left, leans[0], strict=True) if value < -2 and is_beside(line)]
    return len(prose) >= max(3, 0.1 * len(left))
