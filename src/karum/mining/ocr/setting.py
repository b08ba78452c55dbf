"""From what was read to lines of words, as even in size and margin as those of a PDF, which layout relies on."""

import math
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
_APOSTROPHE = re.compile(r"ʾ(?=s?(?![\w-]))")  # It looks like an aleph.
_TELLING = re.compile(r"[^\W\dx]")  # Figures, brackets and x say little of a size.
_BOLDER = 1.5  # How much heavier than the usual a bold word is.
_SHORT = 12  # Letters.
_RANGE = re.compile(r"\([0-9]+(?:[-–][0-9]+)?\)|[0-9]+[-–][0-9]+")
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
    if not stretches:
        return []
    rows: list[list[Stretch]] = []
    for stretch in sorted(stretches, key=lambda each: each.y):
        # A number in the margin lies further off its line, where the page bends.
        is_number = bool(rows) and min(_weight(stretch), _weight(rows[-1][0])) == 1
        if rows and stretch.y - rows[-1][0].y < stretch.size * (0.6 if is_number else 0.35):
            rows[-1].append(stretch)
        else:
            rows.append([stretch])
    lines, cells = [], list(map(_cells, rows))
    usual = _usual_heaviness(stretches)
    sizes = iter(_even_sizes([cell for row in cells for cell in row]))
    for row, own in zip(rows, cells, strict=True):
        runs = [
            run for cell, size in zip(own, sizes, strict=False) for each in cell for run in _runs(each, size, usual)
        ]
        lines.append(Line(page, round(max(row, key=lambda each: len(each.spans)).y, 1), words_of(runs)))
    _even_margins(lines)
    return lines


def _weight(stretch: Stretch) -> int:
    return 1 + len(_TELLING.findall(stretch.letters.text))


def _cells(row: Sequence[Stretch]) -> list[list[Stretch]]:
    """Two columns may differ in size. A line number is too short to have one of its own."""
    cells: list[list[Stretch]] = []
    for stretch in sorted(row, key=lambda each: each.spans[0, 0]):
        if not cells or min(_weight(stretch), sum(map(_weight, cells[-1]))) >= _SHORT:
            cells.append([])
        cells[-1].append(stretch)
    return cells


def _even_sizes(rows: Sequence[Sequence[Stretch]]) -> list[float]:
    """A page has few sizes of type. A short line's is known only roughly, so it takes a common one if it can."""
    counts = [list(map(_weight, row)) for row in rows]
    weights = np.array(list(map(sum, counts)), np.float64)
    logs = (
        np.array([np.log([each.size for each in row]) @ own for row, own in zip(rows, counts, strict=True)]) / weights
    )
    tolerance, left, found = 0.03 + 0.13 / np.sqrt(weights), np.ones(len(rows), bool), list[float]()
    while left.any():  # The commonest first.
        mode = logs[left][((abs(logs[left, None] - logs) < 0.025) @ (weights * left)).argmax()]
        alike = left & (abs(logs - mode) < tolerance)
        found.append(np.average(logs[alike], weights=weights[alike]))
        left &= ~alike & (abs(logs - found[-1]) >= tolerance)
    distances = abs(logs[:, None] - found)
    fits = distances < tolerance[:, None]
    chosen = np.where((weights < _SHORT) & fits.any(1), fits.argmax(1), distances.argmin(1))
    return [round(math.exp(found[each]), 1) for each in chosen]


def _heaviness(stretch: Stretch) -> Floats:
    """Of each letter. One font's bold is another's roman, so it means something only beside the page's usual one."""
    letters = stretch.letters
    # Small type is cut sturdier, and spreads more.
    return np.asarray(4.5 * np.log(0.1 + letters.stems * math.sqrt(stretch.size)) + letters.traits[:, Trait.BOLD] / 3)


def _usual_heaviness(stretches: Sequence[Stretch]) -> float:
    """Much of a page is never bold, though a stamp or a note in a lighter font may make it seem so."""
    each_letter = np.concatenate([np.full(len(each.letters.text), np.median(_heaviness(each))) for each in stretches])
    middle, upper = np.percentile(each_letter, (50, 85))
    return float(max(middle, upper - _BOLDER / 3))


def _runs(stretch: Stretch, size: float, usual_heaviness: float) -> Iterator[Run]:
    letters, text = stretch.letters, _APOSTROPHE.sub("’", stretch.letters.text)
    shifts, heaviness = _shifts(letters), _heaviness(stretch) - usual_heaviness
    along = float(np.median(heaviness))
    words = [found.span() for found in _WORD.finditer(text)]
    for (start, end), edges in zip(words, _edges(stretch, words, size), strict=True):
        is_alphanumeric = [each.isalnum() for each in text[start:end]]
        traits = letters.traits[start:end][is_alphanumeric if any(is_alphanumeric) else slice(None)]
        is_bold = traits[:, Trait.BOLD].mean() > 0 or np.median([*heaviness[start:end], *[along] * 3]) > _BOLDER
        style = ITALIC * (3 * (traits[:, Trait.ITALIC] > 0).mean() > 1) | BOLD * is_bold
        sureness = round(float(letters.sureness[start:end].min()), 2)
        places, first = np.linspace(*edges, end - start + 1).round(1).tolist(), start
        for shift, run in groupby(shifts[start:end]):
            last = first + len(list(run))
            left, right = places[first - start], places[last - start]
            yield Run(text[first:last], left, right, stretch.y, size, int(style), first == start, shift, sureness)
            first = last


def _shifts(letters: Letters) -> list[int]:
    """1 for each that is raised, and -1 if lowered. A dash or a bracket hardly shows it, and follows its figures."""
    shifts = (letters.traits[:, Trait.RAISED] > 0).astype(int) - (letters.traits[:, Trait.LOWERED] > 0)
    for found in _RANGE.finditer(letters.text):
        if (shifts[slice(*found.span())] > 0).mean() >= 0.5:
            shifts[slice(*found.span())] = 1
    return list(map(int, shifts))


def _edges(stretch: Stretch, words: Sequence[tuple[int, int]], size: float) -> list[tuple[float, float]]:
    """Of each word's type, which is a little wider than its ink."""
    text, x, lefts, rights = stretch.letters.text, stretch.letters.x, [], []
    owners = np.searchsorted([x[start - 1] for start, _ in words[1:]], stretch.spans.mean(1))
    for number, (start, end) in enumerate(words):
        own, first, last = stretch.spans[owners == number], x[start], x[end - 1]
        # A speck may lie beside a word, and its letters may have run into the next.
        own = own[(own[:, 1] > first - 0.2 * size) & (own[:, 0] < last + 0.2 * size)]
        before, after = (size * (0.1 if text[each] == "1" else 0.02) for each in (start, end - 1))
        lefts.append(max(own[:, 0].min(initial=first), first - 0.6 * size) - before)
        rights.append(min(own[:, 1].max(initial=last), last + 0.6 * size) + after)
    limits = np.append(lefts[1:], np.inf) - _SPACE * size
    return list(zip(lefts, np.minimum(rights, limits).tolist(), strict=True))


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
