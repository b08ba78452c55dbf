"""Find the way that print runs, and its stretches of line. A wide gap, such as a gutter, ends a stretch."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from karum.mining.ocr.ink import Blots, Floats, em_of

_STEEPEST = np.radians(12)
_MOST_SEGMENTS = 2000  # The rest can only be the grain of a picture.
_CELLS = 12  # To an em, on the canvas where letters are joined.
_JOINED, _REACHED = 0.9, 1.25  # The widest gaps in a stretch, in ems: between letters, and to a stop or a number.
_Indices = NDArray[np.intp]


class Baseline(NamedTuple):
    """Straight between its points, and level beyond them."""

    x: Floats
    y: Floats

    @classmethod
    def level(cls, y: float) -> "Baseline":
        return cls(np.zeros(1), np.array([y]))

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self.x, self.y))


class Segment(NamedTuple):
    """`spans` are the left and right edges of its blots. `em` is 0 unless it is plainly not the page's."""

    baseline: Baseline
    spans: Floats
    letters: int
    em: float

    @property
    def left(self) -> float:
        return float(self.spans[:, 0].min())

    @property
    def right(self) -> float:
        return float(self.spans[:, 1].max())


def likely_turns(blots: Blots) -> list[complex]:
    """The four products that would make lines level, the likeliest first."""
    found = []
    for quarter in (1 + 0j, 1j):
        turned = blots.turned(quarter)
        if em := turned.em():
            feet = (turned.middle + 0.5j * turned.height)[turned.are_letters(em)][:20_000]
            angle, sharpness = _level(feet, em) if len(feet) > 8 else (0.0, 0.0)
            found.append((sharpness * (1.3 if quarter == 1 else 1), quarter * np.exp(1j * angle)))
    found.sort(key=lambda each: -each[0])
    return [complex(sign * turn) for _, turn in found for sign in (1, -1)]


def _level(feet: NDArray[np.complex128], em: float) -> tuple[float, float]:
    """The angle at which most letters stand on common lines, and how many do."""

    def sharpness(angle: float, cell: float) -> float:
        heights = (feet * np.exp(1j * angle)).imag
        counts = np.convolve(np.bincount(((heights - heights.min()) / cell).astype(int)), (1, 2, 3, 2, 1))
        return float(counts @ counts)

    best = 0.0
    for reach, cell in ((_STEEPEST, em / 8), (_STEEPEST / 20, em / 30)):
        angles = best + np.array(sorted(np.linspace(-reach, reach, 61), key=abs))
        best = float(max(angles, key=lambda angle: sharpness(angle, cell)))
    return best, sharpness(best, em / 30) / len(feet)


def find_segments(blots: Blots, em: float) -> list[Segment]:
    """Of level blots. The longest come first."""
    x, y = blots.middle.real, blots.middle.imag
    spans, feet = np.stack([x - blots.width / 2, x + blots.width / 2], 1), y + blots.height / 2
    is_letter = blots.are_letters(em)
    is_large = (blots.height >= 1.25 * em) & (blots.height < 3 * em) & (blots.width < 2 * blots.height)
    is_free = (blots.area > (0.06 * em) ** 2) & (blots.height < 3 * em) & (blots.width < 6 * em)
    is_dot = (blots.width < 0.25 * em) & (blots.height < 0.25 * em)
    by_height = np.argsort(y)
    heights, segments = y[by_height], []
    gutters = _Gutters(blots, is_letter, em)
    chains = [part for chain in _chains(blots, is_letter, em, _JOINED) for part in gutters.parted(chain)]
    chains.sort(key=len, reverse=True)
    # A title's letters stand together; letters of two lines that touch stand alone.
    titles = [chain for chain in _chains(blots, is_large, 2 * em, _JOINED) if len(chain) > 3]
    lines = np.full(len(x), np.nan)  # Of each long chain's letters.
    curves = [_baseline(x[chain], feet[chain], em) for chain in titles + chains]
    for chain, curve in zip(titles + chains, curves, strict=True):
        if len(chain) > 6:
            lines[chain] = curve(x[chain])

    def gather(chain: _Indices, baseline: Baseline, size: float, letters: int) -> None:
        near = by_height[slice(*np.searchsorted(heights, (baseline.y.min() - size, baseline.y.max() + size)))]
        level = baseline(x[near])
        fits = is_free[near] & (y[near] > level - 1.05 * size) & (y[near] < level + 0.34 * size)
        near = np.union1d(near[fits & ~(abs(lines[near] - level) > 0.2 * size)], chain)
        near = near[np.argsort(spans[near, 0])]
        apart = spans[near[1:], 0] - np.maximum.accumulate(spans[near, 1])[:-1] > _REACHED * size
        apart |= gutters.lie_between(near)
        group = np.append(0, np.cumsum(apart))
        own = near[np.isin(group, group[np.isin(near, chain)])]
        is_free[own] = False
        if len(standing := own[is_letter[own]]) > len(chain) > 6:
            baseline, letters = _baseline(x[standing], feet[standing], em), len(standing)
        segments.append(Segment(baseline, spans[own], letters, size * (size != em)))

    for chain, curve in zip(titles + chains, curves, strict=True):
        if is_free[chain].mean() > 0.5:
            tall = em_of(blots.height[chain])
            gather(chain, curve, tall if len(chain) > 3 and tall > 1.5 * em else em, len(chain))
    for chain in _chains(blots, is_free & is_dot, em, 0.6):  # A line may hold nothing but the dots of a gap.
        if len(chain) > 2 and np.ptp(feet[chain]) < 0.1 * em and is_free[chain].all():
            gather(chain, Baseline.level(feet[chain].mean()), em, 0)
    return segments[:_MOST_SEGMENTS]


class _Gutters:
    """White channels down the middle of the page. One may be narrower than a justified line's spaces."""

    def __init__(self, blots: Blots, is_letter: NDArray[np.bool_], em: float) -> None:
        places = (blots.middle - complex(blots.middle.real.min(), blots.middle.imag.min())) / em
        self._x, self._y = (places.real * _CELLS).astype(int), (places.imag * 2).astype(int)
        white = np.ones((self._y.max() + 1, self._x.max() + 1), np.uint8)
        reach = blots.width * _CELLS / em / 2
        lefts, rights = np.maximum(0, self._x - reach).astype(int), (self._x + reach).astype(int) + 1
        for y, left, right in zip(*(each[is_letter].tolist() for each in (self._y, lefts, rights)), strict=True):
            white[max(0, y - 1) : y + 2, left:right] = 0
        white[:, : white.shape[1] * 3 // 10] = white[:, white.shape[1] * 7 // 10 :] = 0
        channels = cv2.morphologyEx(white, cv2.MORPH_OPEN, np.ones((17, 7), np.uint8), borderValue=0)
        self._crossed = np.cumsum(channels, 1)

    def lie_between(self, row: _Indices) -> NDArray[np.bool_]:
        """Each blot and the next, from left to right."""
        y = self._y[row[1:]]
        return np.asarray(self._crossed[y, self._x[row[1:]]] - self._crossed[y, self._x[row[:-1]]] >= 7)

    def parted(self, chain: _Indices) -> list[_Indices]:
        chain = chain[np.argsort(self._x[chain])]
        return np.split(chain, np.flatnonzero(self.lie_between(chain)) + 1)


def _chains(blots: Blots, chosen: NDArray[np.bool_], em: float, gap: float) -> list[_Indices]:
    """Blots that follow each other at one height, the longest rows first."""
    if not len(indices := np.flatnonzero(chosen)):
        return []
    middles = blots.middle[indices] * _CELLS / em
    reach = (blots.width[indices] / em + gap) * _CELLS / 2
    x, y = (middles.real - (middles.real - reach).min()), (middles.imag - middles.imag.min()).round().astype(int)
    canvas = np.zeros((y.max() + 3, int((x + reach).max()) + 1), np.uint8)
    for top, left, right in zip(y.tolist(), (x - reach).astype(int), (x + reach).astype(int), strict=True):
        canvas[top : top + 3, left : right + 1] = 1
    labels = cv2.connectedComponents(canvas, connectivity=4)[1][y, x.astype(int)]
    order = np.argsort(labels, kind="stable")
    return sorted(np.split(indices[order], np.flatnonzero(np.diff(labels[order])) + 1), key=len, reverse=True)


def _baseline(x: Floats, feet: Floats, em: float) -> Baseline:
    """Through the letters that have no tail. A long line may bend, as it does near a book's spine."""
    order = np.argsort(x)
    pieces = np.array_split(order, max(1, len(x) // 14))
    points = []
    for piece in pieces:
        own = feet[piece]
        agrees = abs(own[:, None] - own) < 0.06 * em
        on_it = agrees[np.lexsort((own, -agrees.sum(1)))[0]]
        points.append((x[piece].mean(), own[on_it].mean()))
    places, heights = np.array(points).T
    # Where brackets or raised numbers crowd, one piece goes astray.
    if len(heights) > 2:
        padded = np.array([2 * heights[1] - heights[2], *heights, 2 * heights[-2] - heights[-3]])
        heights = np.median([padded[:-2], heights, padded[2:]], 0)
    return Baseline(places, heights)
