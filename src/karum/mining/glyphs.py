"""What PDFium finds on a page: each glyph with its place and font, and how much of the page is a picture."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from karum.errors import InputError
from karum.mining.pages import BOLD, ITALIC

MAX_GLYPHS = 100_000
_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_ITALIC_NAMES, _BOLD_NAMES = (
    ("ital", "obli", "kursiv", "-it", "cmti", "sfti"),
    ("bold", "black", "demi", "cmbx", "sfbx"),
)
_Floats = NDArray[np.float64]


@dataclass(slots=True)
class Glyphs:
    """In the order of drawing, without the spaces. `spaced` marks each that follows one."""

    width: float
    height: float
    characters: list[str]
    left: _Floats
    right: _Floats
    baseline: _Floats
    size: _Floats
    style: NDArray[np.int64]
    spaced: NDArray[np.bool_]
    font: NDArray[np.int64]
    font_names: list[str]
    hidden: int  # Glyphs that are drawn with no ink.
    index: NDArray[np.intp]  # Each one's number in PDFium.
    quarters: int  # The clockwise turns that set the text upright.


@dataclass(frozen=True, slots=True)
class Artwork:
    image_share: float
    covers_text: bool
    paths: int


@cache
def _bare(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    """A function that takes plain addresses, so that `map` can call it for each glyph with no Python in between."""
    function: Callable[..., Any] = ctypes.cast(getattr(pdfium, name), ctypes.PYFUNCTYPE(result, *arguments))
    return function


def _filled(name: str, handle: int | None, indices: list[int], width: int) -> _Floats:
    """[indices, width], from a function that writes one struct of floats."""
    table = np.zeros((len(indices), width), np.float32)
    rows = range(table.ctypes.data, table.ctypes.data + table.nbytes, 4 * width)
    list(map(_bare(name, _INT, _ADDRESS, _INT, _ADDRESS), repeat(handle), indices, rows))
    return np.nan_to_num(table.astype(np.float64), posinf=0, neginf=0)


def read_glyphs(page: pypdfium2.PdfPage) -> Glyphs:
    text = page.get_textpage()
    handle, count = ctypes.cast(text.raw, _ADDRESS).value, text.count_chars()
    if count > MAX_GLYPHS:
        raise InputError(f"a page has {count:,} characters; the limit is {MAX_GLYPHS:,}")
    codes = np.array(
        list(map(_bare("FPDFText_GetUnicode", ctypes.c_uint, _ADDRESS, _INT), repeat(handle), range(count)))
    )
    is_space = np.isin(codes, (0x20, 0xA0, 0x9, 0x2002, 0x2003, 0x2009, 0x202F))
    indices = np.flatnonzero(~is_space & (codes != 10) & (codes != 13))
    owners = list(
        map(_bare("FPDFText_GetTextObject", ctypes.c_size_t, _ADDRESS, _INT), repeat(handle), indices.tolist())
    )
    # All that an object draws has one font, size and baseline.
    objects, first, owner = np.unique(np.array(owners, np.uint64), return_index=True, return_inverse=True)
    firsts = indices[first].tolist()
    matrix = _filled("FPDFText_GetMatrix", handle, firsts, 6)
    sizes = np.array(list(map(_bare("FPDFText_GetFontSize", ctypes.c_double, _ADDRESS, _INT), repeat(handle), firsts)))
    modes = np.array(list(map(_bare("FPDFTextObj_GetTextRenderMode", _INT, _ADDRESS), objects.tolist())))
    handles = list(map(_bare("FPDFTextObj_GetFont", ctypes.c_size_t, _ADDRESS), objects.tolist()))
    fonts, font = np.unique(np.array(handles, np.uint64), return_inverse=True)
    described = list(map(_describe, fonts.tolist()))
    boxes = _filled("FPDFText_GetLooseCharBox", handle, indices.tolist(), 4)

    # Places are complex numbers here, so that a page whose text runs sideways is turned upright by a product.
    direction, upward = matrix[:, 0] + 1j * matrix[:, 1], matrix[:, 2] + 1j * matrix[:, 3]
    quarter = np.round(np.angle(direction) / (np.pi / 2)).astype(int) % 4
    quarters = int(np.bincount(quarter[owner], minlength=1).argmax())
    turn = 1j**-quarters
    left, bottom, right, top = page.get_bbox()
    frame = np.array([left + 1j * bottom, right + 1j * top]) * turn
    across = ((boxes[:, ::2] + 1j * boxes[:, 1::2]) * turn).real - frame.real.min()
    baseline = frame.imag.max() - ((matrix[:, 4] + 1j * matrix[:, 5]) * turn).imag
    upward *= turn
    style = np.array([style for _, style in described], np.int64)[font] | ITALIC * (
        upward.real > 0.1 * abs(upward.imag)
    )
    is_hidden = (modes == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)[owner]
    # A watermark or a stamp in the margin runs another way than the text.
    kept = (abs(np.angle(direction * turn)) < 0.1)[owner] & ~is_hidden
    owner, indices = owner[kept], indices[kept]
    left_edges, right_edges = across[kept].min(1), across[kept].max(1)
    size, spaced = np.maximum(abs(sizes * upward.imag), 1)[owner], is_space[indices - 1]
    return Glyphs(
        float(np.ptp(frame.real)),
        float(np.ptp(frame.imag)),
        list(map(_character, codes[indices].tolist())),
        left_edges,
        right_edges,
        baseline[owner],
        size,
        style[owner],
        spaced,
        font[owner],
        [name for name, _ in described],
        int(is_hidden.sum()),
        indices,
        quarters,
    )


def read_shapes(page: pypdfium2.PdfPage, glyphs: Glyphs) -> list[tuple[int, int]]:
    """The width and height of each outline, in hundredths of an em. PDFium tells no more of which glyph it is."""
    boxes = np.array(list(map(page.get_textpage().get_charbox, glyphs.index.tolist())))
    sides = (100 * (boxes[:, 2:] - boxes[:, :2]) / glyphs.size[:, None]).round().astype(int)
    return [(width, height) for width, height in sides.tolist()]


@cache
def _character(code: int) -> str:
    if code in (0x2, 0xAD, 0xFFFE):  # PDFium's own marks for a hyphen at a line's end.
        return "-"
    if 0xD800 <= code < 0xE000:  # Half of a cuneiform sign, or of another character beyond the basic plane.
        return "𒀸" * (code < 0xDC00)
    return chr(code) if 0x20 <= code < 0x110000 else "\ufffd"


def _describe(address: int) -> tuple[str, int]:
    font, buffer = ctypes.cast(address, pdfium.FPDF_FONT), ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name, flags = buffer.value.decode("latin-1").rpartition("+")[2], max(0, pdfium.FPDFFont_GetFlags(font))
    is_italic = flags & _ITALIC_FLAG or any(each in name.lower() for each in _ITALIC_NAMES)
    is_bold = flags & _BOLD_FLAG or any(each in name.lower() for each in _BOLD_NAMES)
    return name, ITALIC * bool(is_italic) | BOLD * bool(is_bold)


def read_artwork(page: pypdfium2.PdfPage) -> Artwork:
    handle, count = ctypes.cast(page.raw, _ADDRESS).value, pdfium.FPDFPage_CountObjects(page)
    objects = list(map(_bare("FPDFPage_GetObject", _ADDRESS, _ADDRESS, _INT), repeat(handle), range(count)))
    kinds = list(map(_bare("FPDFPageObj_GetType", _INT, _ADDRESS), objects))
    area, last_image = 0.0, -1
    for index in np.flatnonzero(np.isin(kinds, (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM))).tolist():
        found = ctypes.cast(objects[index], pdfium.FPDF_PAGEOBJECT)
        if _is_picture(found):
            left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
            pdfium.FPDFPageObj_GetBounds(found, *sides)
            area, last_image = area + (right.value - left.value) * (top.value - bottom.value), index
    width, height = page.get_size()
    beneath, texts = (part.count(pdfium.FPDF_PAGEOBJ_TEXT) for part in (kinds[: last_image + 1], kinds))
    beneath += kinds[: max(0, last_image)].count(pdfium.FPDF_PAGEOBJ_FORM) * (not texts)
    return Artwork(min(1, area / max(1, width * height)), 2 * beneath > texts, kinds.count(pdfium.FPDF_PAGEOBJ_PATH))


def _is_picture(found: Any) -> bool:
    """An image, or a form that ends by drawing one."""
    while (
        pdfium.FPDFPageObj_GetType(found) == pdfium.FPDF_PAGEOBJ_FORM
        and (count := pdfium.FPDFFormObj_CountObjects(found)) > 0
    ):
        found = pdfium.FPDFFormObj_GetObject(found, count - 1)
    return bool(pdfium.FPDFPageObj_GetType(found) == pdfium.FPDF_PAGEOBJ_IMAGE)
