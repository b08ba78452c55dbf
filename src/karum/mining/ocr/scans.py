"""Read a picture of a page, whichever way up it lies."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from karum.mining.ocr.ink import Blots, Picture, ink_of
from karum.mining.ocr.recognizer import Letters, Recognizer
from karum.mining.ocr.segments import Baseline, Segment, find_segments, likely_turns
from karum.mining.ocr.setting import Stretch, lines_from
from karum.mining.ocr.strips import BASELINE, EM, FRAME, HEIGHT, Trait
from karum.mining.pages import Line

_MARGIN = 0.45  # Of paper at each end of a strip, in ems.
_SMALLEST_EM = 9  # Pixels.
_SAMPLES, _TRIES = 3, 14  # Lines that tell whether the page is upright and how large its type is.


class Scan(NamedTuple):
    """The size is the upright page's."""

    width: float
    height: float
    lines: list[Line]
    remark: str
    is_blank: bool = False


class Sheet:
    """Ink from which level strips are cut."""

    def __init__(self, ink: Picture, em: float, recognizer: Recognizer, turn: complex = 1) -> None:
        self._scale, self._recognizer, self._turn = min(1, 1.15 * EM / em), recognizer, turn
        if self._scale < 0.8 and min(ink.shape) * self._scale > 1:  # Sampling alone would skip thin strokes.
            self._ink = cv2.resize(ink, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_AREA)
        else:
            self._ink, self._scale = ink, 1

    def read(self, left: float, right: float, baseline: Baseline, em: float) -> Letters:
        step, start = em / EM, left - _MARGIN * em
        columns = FRAME * math.ceil((right + _MARGIN * em - start) / step / FRAME)
        x = start + (np.arange(columns) + 0.5) * step
        along = (x + 1j * baseline(x)) / self._turn * self._scale - (0.5 + 0.5j)
        across = 1j * (np.arange(HEIGHT) + 0.5 - BASELINE) * step / self._turn * self._scale
        places = along.astype(np.complex64) + across.astype(np.complex64)[:, None]
        strip = cv2.remap(self._ink, places.view(np.float32).reshape(HEIGHT, -1, 2), None, cv2.INTER_CUBIC)
        letters = self._recognizer.read(np.asarray(strip, np.uint8))
        return letters._replace(x=start + letters.x * step)

    def fit(self, segment: Segment, em: float) -> Stretch:
        """Read it, and again if the recogniser finds that it was cut too large, too small, too high or too low."""
        size, baseline = segment.em or em, segment.baseline
        for _ in range(3):
            letters = self.read(segment.left, segment.right, baseline, size)
            if not letters.text:
                break
            pieces = np.array_split(np.arange(len(letters.text)), max(1, len(letters.text) // 14))
            x = np.array([letters.x[piece].mean() for piece in pieces])
            drops = np.array([letters.traits[piece, Trait.DROP].mean() for piece in pieces])
            growth = letters.typical(Trait.LOG_SIZE)
            size, baseline = size * math.exp(growth), Baseline(x, baseline(x) + drops * size)
            if (abs(growth) < 0.13 or segment.letters < 4) and abs(drops).max() < 0.075:
                break
        return Stretch(letters, segment.spans, float(np.median(baseline.y)), size)


def read_scan(grey: Picture, number: int, points: float, recognizer: Recognizer) -> Scan:
    """`points` is the size of a pixel."""
    cv2.setNumThreads(0)  # Each core has a page of its own.
    ink, blots = ink_of(grey)
    height, width = grey.shape
    guides = blots.outside_photographs(grey)
    if not (best := _best_trial(ink, guides, recognizer)):
        is_blank = bool(blots.area.sum() < 0.0005 * grey.size and np.median(grey[::8, ::8]) > 128)
        return Scan(width * points, height * points, [], "OCR finds no legible print", is_blank)
    turn, segments, tried, size = best.turn, best.segments, best.tried, median(each.size for each in best.plain)
    if guides is not blots:
        segments, tried = find_segments(blots.turned(turn), best.em), {}
    stretches = [tried.get(index) or best.sheet.fit(each, size) for index, each in enumerate(segments)]
    kept, lost = _legible(stretches, segments)
    upright = (height, width) if abs(turn.imag) > abs(turn.real) else (width, height)
    corner = complex(width, height) / 2 * turn - complex(*upright) / 2
    lines = lines_from([each.placed(corner, points) for each in kept], number)
    angle = math.degrees(np.angle(turn))
    remarks = [f"turned by {angle:.1f}°"] * (abs(angle) >= 0.05) + [f"{lost} illegible lines"] * bool(lost)
    return Scan(upright[0] * points, upright[1] * points, lines, ", ".join(["read by OCR", *remarks]))


def upright_angle(grey: Picture, recognizer: Recognizer) -> float:
    """The clockwise degrees by which `read_scan` turns this page."""
    ink, blots = ink_of(grey)
    best = _best_trial(ink, blots.outside_photographs(grey), recognizer)
    return math.degrees(np.angle(best.turn)) if best else 0.0


def _best_trial(ink: Picture, guides: Blots, recognizer: Recognizer) -> "_Trial | None":
    trials = []
    for turn in likely_turns(guides):
        if (em := guides.turned(turn).em()) >= _SMALLEST_EM:
            trials.append(_Trial(Sheet(ink, em, recognizer, turn), turn, guides, em))
            if trials[-1].is_certain:
                break
    # A line upside down may pass for print, so short of certainty every way is tried.
    best = max(trials, key=lambda each: (each.is_certain, sum(len(found.spans) for found in each.plain)), default=None)
    return best if best and best.plain else None


class _Trial:
    """A few lines, read with the page turned one way."""

    def __init__(self, sheet: Sheet, turn: complex, blots: Blots, em: float) -> None:
        self.sheet, self.turn, self.em = sheet, turn, em
        self.segments = find_segments(blots.turned(turn), em)
        self.tried, self.plain = dict[int, Stretch](), list[Stretch]()
        long = sum(each.letters > 3 for each in self.segments)
        # The longest may all be a drawing's.
        for index in dict.fromkeys([*range(len(self.segments[:_SAMPLES])), *range(0, long, 1 + long // _TRIES)]):
            self.tried[index] = stretch = sheet.fit(self.segments[index], em)
            self.plain += [stretch] * _is_plain(stretch.letters)
            if self.is_certain:
                break

    @property
    def is_certain(self) -> bool:
        return len(self.plain) >= max(_SAMPLES, len(self.tried) / 2)


def _is_legible(letters: Letters) -> bool:
    least = 0.75 if len(letters.text) > 5 else 0.55
    return bool(letters.text.strip()) and letters.typical(Trait.LEGIBLE) > 0 and letters.sureness.mean() > least


def _is_plain(letters: Letters) -> bool:
    """Print beyond doubt, which no picture gives by chance."""
    if len({each for each in letters.text if each.isalnum()}) < 3:
        return False
    return bool((letters.traits[:, Trait.LEGIBLE] > 1).mean() > 0.8 and letters.sureness.mean() > 0.8)


def _is_splinter(stretch: Stretch, others: Sequence[Stretch]) -> bool:
    """A tail or an index, which was read with its own line already."""
    return len(stretch.spans) < 4 and any(
        abs(other.y - stretch.y) < 0.75 * other.size and other.spans[0, 0] < stretch.spans[0, 0] < other.spans[-1, 1]
        for other in others
    )


def _legible(stretches: Sequence[Stretch], segments: Sequence[Segment]) -> tuple[list[Stretch], int]:
    """And how many long ones are not. Within a picture, a few strokes may pass for a word."""
    places = np.array([(each.spans[0, 0] + each.spans[-1, 1]) / 2 + 1j * each.y for each in stretches])
    is_legible = np.array([_is_legible(each.letters) for each in stretches])
    kept = []
    for index in np.flatnonzero(is_legible).tolist():
        stretch, text = stretches[index], stretches[index].letters.text
        around = is_legible[abs(places - places[index]) < 6 * stretch.size]
        is_word = any(map(str.isalnum, text)) or "..." in text.replace(" ", "") or "[" in text or "]" in text
        is_clear = around.mean() > 0.6 and is_legible.mean() > 0.4
        if (
            is_word
            and not _is_splinter(stretch, stretches)
            and (is_clear or (len(text) > 7 and _is_plain(stretch.letters)))
        ):
            kept.append(stretch)
    return kept, sum(segment.letters > 7 for segment, legible in zip(segments, is_legible, strict=True) if not legible)
