"""From a grey picture to ink on even paper, and the blots that the ink makes."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Floats = NDArray[np.float64]
_FAINTEST = 45  # Of 255. Less is the paper's grain, or the print on its back.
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
        return float(np.percentile(heights[(heights > 0.6 * middle) & (heights < 1.9 * middle)], 75)) / 0.68

    def are_letters(self, em: float) -> NDArray[np.bool_]:
        return (self.height > 0.3 * em) & (self.height < 1.25 * em) & (self.width < 6 * em)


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
    mask = cv2.threshold(ink, 110, 255, cv2.THRESH_BINARY)[1]
    left, top, across, down, area = np.asarray(cv2.connectedComponentsWithStats(mask)[2][1:], np.float64).T
    return np.asarray(ink, np.uint8), Blots(left + across / 2 + 1j * (top + down / 2), across, down, area)
