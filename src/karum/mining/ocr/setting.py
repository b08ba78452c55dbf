"""From what was read to lines of words, as even in size and margin as those of a PDF, which layout relies on."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from karum.mining.lines import Run, words_of
from karum.mining.ocr.ink import Floats
from karum.mining.ocr.recognizer import Letters
from karum.mining.ocr.strips import Trait
from karum.mining.pages import BOLD, ITALIC, Line

_SPACE, _TAB, _FLUSH = 0.2, 0.45, 0.3  # In ems: the least space, the least tab, and how ragged a margin looks.
_WORD = re.compile(r"\S+")


class Stretch(NamedTuple):
    letters: Letters
    spans: Floats  # [blots, 2]: the left and right edges of its ink.
    y: float
    size: float

    def placed(self, corner: complex, scale: float) -> "Stretch":
        letters = self.letters._replace(x=(self.letters.x - corner.real) * scale)
        return Stretch(letters, (self.spans - corner.real) * scale, (self.y - corner.imag) * scale, self.size * scale)


def lines_from(stretches: Sequence[Stretch], page: int) -> list[Line]:
    rows: list[list[Stretch]] = []
    for stretch in sorted(stretches, key=lambda each: each.y):
        if rows and stretch.y - rows[-1][0].y < 0.35 * stretch.size:
            rows[-1].append(stretch)
        else:
            rows.append([stretch])
    lines = []
    for row, size in zip(rows, _even_sizes(rows), strict=True):
        runs = [run for each in sorted(row, key=lambda each: each.spans[0, 0]) for run in _runs(each, size)]
        lines.append(Line(page, round(max(row, key=lambda each: len(each.spans)).y, 1), words_of(runs)))
    _even_margins(lines)
    return lines


def _even_sizes(rows: Sequence[Sequence[Stretch]]) -> list[float]:
    """A page has few sizes of type. A short line's is known only roughly, so it takes a common one if it can."""
    counts = [[len(each.letters.text) for each in row] for row in rows]
    logs = np.array(
        [np.average(np.log([each.size for each in row]), weights=n) for row, n in zip(rows, counts, strict=True)]
    )
    weights = np.array(list(map(sum, counts)), np.float64)
    tolerance, found = 0.035 + 0.13 / np.sqrt(weights), list[float]()
    left = np.ones(len(rows), bool)
    while left.any():
        mode = logs[left][((abs(logs[left, None] - logs) < 0.025) @ (weights * left)).argmax()]
        alike = left & (abs(logs - mode) < tolerance)
        found.append(np.average(logs[alike], weights=weights[alike]))
        left &= ~alike & (abs(logs - found[-1]) >= tolerance)
    sizes: list[float] = []
    for log, allowed, weight in zip(logs, tolerance, weights, strict=True):
        fitting = [each for each in found if abs(each - log) < allowed] or found
        sizes.append(
            fitting[0] if weight < 12 and fitting is not found else min(fitting, key=lambda each: abs(each - log))
        )
    return np.exp(sizes).round(1).tolist()  # type: ignore[no-any-return]


def _runs(stretch: Stretch, size: float) -> Iterator[Run]:
    letters, middles = stretch.letters, stretch.spans.mean(1)
    shifts = ((letters.traits[:, Trait.RAISED] > 0).astype(int) - (letters.traits[:, Trait.LOWERED] > 0)).tolist()
    words = [found.span() for found in _WORD.finditer(letters.text)]
    parts = np.searchsorted([(letters.x[start - 1]) for start, _ in words[1:]], middles)
    edges = []
    for number, (start, end) in enumerate(words):
        own = stretch.spans[parts == number]
        # A speck may lie beside a word, and its letters may have run into the next.
        first, last = letters.x[start], letters.x[end - 1]
        own = own[(own[:, 1] > first - 0.2 * size) & (own[:, 0] < last + 0.2 * size)]
        left = np.clip(own[:, 0].min(initial=first), first - 0.6 * size, first - 0.05 * size)
        edges.append((left, np.clip(own[:, 1].max(initial=last), last + 0.05 * size, last + 0.6 * size)))
    for (start, end), (left, right), (following, _) in zip(words, edges, [*edges[1:], (np.inf, 0)], strict=True):
        right = max(left, min(right, following - _SPACE * size))
        is_alphanumeric = [each.isalnum() for each in letters.text[start:end]]
        traits = letters.traits[start:end][is_alphanumeric if any(is_alphanumeric) else slice(None)]
        style = ITALIC * (3 * (traits[:, Trait.ITALIC] > 0).mean() > 1) | BOLD * (traits[:, Trait.BOLD].mean() > 0)
        sureness = round(float(letters.sureness[start : end + 1].min()), 2)
        places = np.linspace(left, right, end - start + 1).round(1).tolist()
        for shift, run in groupby(range(start, end), key=shifts.__getitem__):
            first, *others = run
            last = first + len(others) + 1
            span = places[first - start], places[last - start]
            yield Run(letters.text[first:last], *span, stretch.y, size, int(style), first == start, shift, sureness)


def _even_margins(lines: Sequence[Line]) -> None:
    """Ink begins further in for some letters than for others."""
    openers = [
        (line, index)
        for line in lines
        for index, word in enumerate(line.words)
        if not index or word.left - line.words[index - 1].right > _TAB * word.size
    ]
    if not openers:
        return
    edges = np.array([line.words[index].left for line, index in openers])
    reach = _FLUSH * float(np.median([line.size for line in lines]))
    within, left = (edges >= edges[:, None]) & (edges < edges[:, None] + reach), np.ones(len(edges), bool)
    while (counts := (within & left).sum(1) * left).max() > 1:
        flush = within[counts.argmax()] & left
        for line, index in (openers[each] for each in np.flatnonzero(flush)):
            line.words[index] = line.words[index]._replace(left=float(edges[flush].min()))
        left &= ~flush
