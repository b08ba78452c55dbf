"""From a grey picture to ink on even paper, and the blots that the ink makes."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Floats = NDArray[np.float64]
_FAINTEST = 45  # Of 255. Less is the paper's grain, or the print on its back.
_INKED, _MOST_RULES = 110, 200
_SMALLEST_LETTER = 5  # Pixels.


@dataclass(frozen=True, slots=True)
class Blots:
    """Connected patches of ink. A place is a complex number, x + iy, so that a product turns it."""

    middle: NDArray[np.complex128]
    width: Floats
    height: Floats
    area: Floats

    def turned(self, turn: complex) -> "Blots":
        is_sideways = abs(turn.imag) > abs(turn.real)
        sides = (self.height, self.width) if is_sideways else (self.width, self.height)
        return Blots(self.middle * turn, *sides, self.area)

    def outside_photographs(self, grey: Picture) -> "Blots":
        """Those far from any large dark patch, unless there are hardly any."""
        step = max(grey.shape) // 25
        if min(grey.shape) < 8 * step or step < 20:
            return self
        shades = cv2.resize(
            grey[::4, ::4], (grey.shape[1] // step, grey.shape[0] // step), interpolation=cv2.INTER_AREA
        )
        is_dark = cv2.dilate((shades < 0.62 * shades.max()).astype(np.uint8), np.ones((3, 3), np.uint8))
        rows, columns = self.middle.imag * len(shades) / len(grey), self.middle.real * shades.shape[1] / grey.shape[1]
        kept = is_dark[rows.astype(int), columns.astype(int)] == 0
        if kept.all() or kept.sum() < 10:
            return self
        return Blots(self.middle[kept], self.width[kept], self.height[kept], self.area[kept])

    def em(self) -> float:
        """A first guess at the size of most of the type, from its taller letters; 0 if there is none."""
        shaped = (self.height >= _SMALLEST_LETTER) & (self.width < 3 * self.height) & (self.height < 9 * self.width)
        heights = np.sort(self.height[shaped])
        if not len(heights):
            return 0.0
        # Specks are many, but small.
        middle = heights[np.searchsorted(np.cumsum(heights), heights.sum() / 2)]
        return em_of(heights[(heights > 0.6 * middle) & (heights < 1.9 * middle)])

    def are_letters(self, em: float) -> NDArray[np.bool_]:
        return (self.height > 0.3 * em) & (self.height < 1.25 * em) & (self.width < 6 * em)


def em_of(heights: Floats) -> float:
    """The size of type whose letters are so high."""
    return float(np.percentile(heights, 75)) / 0.68


def ink_of(grey: Picture) -> tuple[Picture, Blots]:
    """255 is full ink, whatever the paper's shade and the print's strength."""
    height, width = grey.shape
    step = max(4, max(height, width) // 200)
    small = cv2.resize(grey, (max(1, width // step), max(1, height // step)), interpolation=cv2.INTER_NEAREST)
    paper = cv2.morphologyEx(cv2.medianBlur(small, 3), cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    paper = cv2.max(cv2.blur(paper, (3, 3)), np.full_like(paper, 90))  # Darker than this, it is no paper.
    ink = cv2.bitwise_not(cv2.divide(grey, cv2.resize(paper, (width, height)), scale=255))
    sample = np.ascontiguousarray(ink[::3, ::3])
    level = max(_FAINTEST, cv2.threshold(sample, 0, 255, cv2.THRESH_OTSU)[0])
    inked = sample[sample > level]
    floor, full = float(np.median(sample[sample <= level])) if len(inked) < sample.size else 0, 255.0
    if len(inked):
        full = float(np.percentile(inked, 85))
    ink = cv2.LUT(ink, np.interp(np.arange(256), (floor, full), (0, 255)).round().astype(np.uint8))
    ink = _without_fading(np.asarray(ink, np.uint8), 4 * step)
    blots = _blots(ink)
    return ink, _blots(ink) if _erase_rules(ink, blots) else blots


def _blots(ink: Picture) -> Blots:
    mask = cv2.threshold(ink, _INKED, 255, cv2.THRESH_BINARY)[1]
    left, top, across, down, area = np.asarray(cv2.connectedComponentsWithStats(mask)[2][1:], np.float64).T
    return Blots(left + across / 2 + 1j * (top + down / 2), across, down, area)


def _without_fading(ink: Picture, cell: int) -> Picture:
    """Strengthen the print where all of it is pale; but not so far that the back of the leaf would show."""
    strongest = cv2.dilate(ink[::2, ::2], np.ones((cell, cell), np.uint8))[
        cell // 4 :: cell // 2, cell // 4 :: cell // 2
    ]
    if np.count_nonzero((strongest > _INKED // 2) & (strongest < 200)) <= 0.02 * strongest.size:
        return ink
    strength = cv2.resize(np.maximum(strongest, 135), ink.shape[::-1])
    return np.asarray(cv2.divide(ink, strength, scale=255), np.uint8)


def _erase_rules(ink: Picture, blots: Blots) -> bool:
    """Underlines and a table's rules, which letters may touch. Whether there were any."""
    if not (em := blots.em()):
        return False
    is_long = np.maximum(blots.width, 1.5 * blots.height) > 3 * em
    length, erased = round(1.8 * em), False
    corners = blots.middle - (blots.width + 1j * blots.height) / 2
    for index in np.flatnonzero(is_long)[np.argsort(-blots.area[is_long])][:_MOST_RULES]:
        top, left = (max(0, round(each) - 2) for each in (corners[index].imag, corners[index].real))
        patch = ink[top : top + int(blots.height[index]) + 4, left : left + int(blots.width[index]) + 4]
        mask = (patch > _INKED).astype(np.uint8)
        for along, across in (((1, length), (2, 1)), ((length, 1), (1, 2))):
            thickened = cv2.dilate(mask, np.ones(across, np.uint8))  # A skewed rule goes in steps.
            rules = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones(along, np.uint8), borderValue=0)
            patch[cv2.dilate(rules, np.ones((3, 3), np.uint8)) > 0] = 0
            erased |= bool(rules.any())
    return erased
