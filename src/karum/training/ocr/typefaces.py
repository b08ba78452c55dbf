"""Font files as families of glyph pictures. What a font lacks is put together from its parts, as printers did."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from karum.mining.ocr.strips import CAP_HEIGHT, EM
from karum.training.ocr.texts import BOLD, FRACTIONS, ITALIC

FINE = 2  # Lines are set at this many times a strip's resolution.
FINE_EM = FINE * EM
# Charis SIL, Noto Serif and their relatives test the recogniser, so it never sees them.
HELD_OUT = re.compile("charis|charter|khartiya|noto|droid", re.IGNORECASE)
_STYLES = {"": 0, "italic": ITALIC, "oblique": ITALIC, "bold": BOLD, "bolditalic": BOLD | ITALIC}
_STYLES["boldoblique"] = BOLD | ITALIC
_ACCENTS = dict(zip("\u0301\u0300\u0302\u0308\u0304\u030c\u0306\u0307\u0323\u032e\u0327", "´`ˆ¨¯ˇ˘..˘¸", strict=True))
_STAND_INS = {"ʾ": "’", "ʿ": "‘", "′": "'", "…": "..."}
_NEEDED = "aegHx149-.[(ı´`ˆ¨¯ˇ˘¸’“„«–—§°×ßœ"


class Glyph(NamedTuple):
    """`left` and `top` are from the pen's place on the baseline, rightwards and downwards."""

    ink: NDArray[np.uint8]
    left: int
    top: int
    advance: float

    def moved(self, right: float, down: float) -> "Glyph":
        return self._replace(left=self.left + round(right), top=self.top + round(down))

    def middle(self, rows: slice = slice(None)) -> float:
        return self.left + float(np.flatnonzero(self.ink[rows].any(0)).mean())


class Face:
    def __init__(self, path: Path, em: float) -> None:
        self.path, self.em = path, em
        self._glyphs: dict[tuple[str, float, bool], Glyph] = {}

    def glyph(self, text: str, scale: float = 1, pieced: bool = False) -> Glyph:
        """With `pieced`, an accent or a fraction is put together even if the font has it whole."""
        key = text, scale, pieced and not text.isascii()
        if key not in self._glyphs:
            self._glyphs[key] = self._make(*key)
        return self._glyphs[key]

    def _make(self, text: str, scale: float, pieced: bool) -> Glyph:
        size, (base, *marks) = round(self.em * scale), list(unicodedata.normalize("NFD", text))
        if text in "⸢⸣":
            return self._half_bracket(text, scale, pieced)
        if has(self.path, text) and not (pieced and (marks or text in FRACTIONS)):
            return _drawn(self.path, text, size)
        if text in FRACTIONS:
            return self._fraction(text, scale, stacked=pieced)
        if not marks:
            return _drawn(self.path, _STAND_INS.get(text) or unicodedata.normalize("NFKC", text), size)
        is_below = marks[0] in "\u0323\u032e\u0327"
        letter = self.glyph("ı" if base == "i" and not is_below else base, scale)
        accent, gap = self.glyph(_ACCENTS[marks[0]], scale), 0.07 * size * (marks[0] != "\u0327")
        half = len(letter.ink) // 2
        across = letter.middle(slice(half, None) if is_below else slice(half)) - accent.middle()
        down = gap - accent.top if is_below else letter.top - gap - accent.top - len(accent.ink)
        return _joined([letter, accent.moved(across, down)], letter.advance)

    def _half_bracket(self, text: str, scale: float, is_short: bool) -> Glyph:
        whole = self.glyph("[" if text == "⸢" else "]", scale)
        return whole._replace(ink=whole.ink[: len(whole.ink) // (3 if is_short else 2)]).moved(0, -2 * is_short)

    def _fraction(self, text: str, scale: float, stacked: bool) -> Glyph:
        upper, lower = (self.glyph(digit, 0.6 * scale) for digit in unicodedata.normalize("NFKD", text)[::2])
        em = FINE_EM * scale
        if stacked:
            bar = Glyph(np.full((2, round(upper.advance)), 255, np.uint8), 0, round(-0.27 * em), 0)
            parts = [upper.moved(0, -0.35 * em), bar, lower.moved(0, 0.24 * em)]
            return _joined([part.moved(2, 0) for part in parts], upper.advance + 4)
        stroke = self.glyph("/", 0.85 * scale)
        start = upper.advance + 0.6 * stroke.advance
        parts = [
            upper.moved(0, -0.28 * em),
            stroke.moved(upper.advance - 0.2 * stroke.advance, 0),
            lower.moved(start, 0),
        ]
        return _joined(parts, start + lower.advance)


class Family(NamedTuple):
    name: str
    faces: dict[int, Face]  # By ITALIC and BOLD.

    @property
    def is_bookish(self) -> bool:
        """Whether it has serifs, and letters of differing widths."""
        stem, wide = self.faces[0].glyph("l"), self.faces[0].glyph("m")
        foot, waist = (stem.ink[rows].sum(1).max() for rows in (slice(-4, None), slice(15, 20)))
        return bool(foot > 1.8 * waist and wide.advance > 1.5 * stem.advance)


def find_families(folders: Iterable[Path]) -> list[Family]:
    """Those with a roman and an italic that have the usual Latin characters."""
    found: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in sorted(each for folder in folders for each in folder.rglob("*.[oOtT][tT][fF]")):
        try:
            name, style = (each or "" for each in _font(path, FINE_EM).getname())
            look = _STYLES.get(re.sub(r"regular|roman|book|normal|[\s\d]", "", style.lower()))
            if look is not None and not HELD_OUT.search(name + path.name) and _is_for_text(path):
                found[name].setdefault(look, path)
        except OSError:  # One damaged font among a system's hundreds is no reason to stop.
            continue
    _font.cache_clear()
    return [_family(name, paths) for name, paths in sorted(found.items()) if {0, ITALIC} <= set(paths)]


def _family(name: str, paths: dict[int, Path]) -> Family:
    em = 200 * CAP_HEIGHT * FINE_EM / -_drawn(paths[0], "H", 200).top
    return Family(name, {look: Face(path, em) for look, path in paths.items()})


def _is_for_text(path: Path) -> bool:
    if not all(has(path, each) for each in _NEEDED):
        return False
    is_small_caps = _drawn(path, "d", FINE_EM).top > 1.15 * _drawn(path, "x", FINE_EM).top
    return not is_small_caps


@cache
def has(path: Path, character: str) -> bool:
    ink = _drawn(path, character, 24).ink
    return bool(ink.any()) and not np.array_equal(ink, _drawn(path, "\U0010fffd", 24).ink)


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _drawn(path: Path, text: str, size: int) -> Glyph:
    font, pen = _font(path, size), (size, 2 * size)
    sheet = Image.new("L", (4 * size, 3 * size))
    ImageDraw.Draw(sheet).text(pen, text, 255, font, anchor="ls")
    box = sheet.getbbox() or (*pen, pen[0] + 1, pen[1] + 1)
    return Glyph(np.asarray(sheet.crop(box)), box[0] - pen[0], box[1] - pen[1], font.getlength(text))


def stamp(sheet: NDArray[np.uint8], glyph: Glyph, x: int, y: int) -> None:
    top, left = y + glyph.top, x + glyph.left
    place = sheet[top : top + glyph.ink.shape[0], left : left + glyph.ink.shape[1]]
    np.maximum(place, glyph.ink[: place.shape[0], : place.shape[1]], out=place)


def _joined(parts: list[Glyph], advance: float) -> Glyph:
    left, top = min(part.left for part in parts), min(part.top for part in parts)
    bottom, right = np.max([np.add((part.top, part.left), part.ink.shape) for part in parts], 0)
    ink = np.zeros((bottom - top, right - left), np.uint8)
    for part in parts:
        stamp(ink, part, -left, -top)
    return Glyph(ink, left, top, advance)
