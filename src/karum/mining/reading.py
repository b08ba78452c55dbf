"""Read some pages of a PDF or an image file into lines. This is the work that is shared out and cached.

OCR's libraries are loaded only when a page needs them.
"""

import json
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2

from karum.mining import pdfs
from karum.mining.accents import compose_accents
from karum.mining.fonts import FontProfile
from karum.mining.glyphs import Glyphs, read_artwork, read_glyphs, read_shapes
from karum.mining.lines import lines_of
from karum.mining.ocr import pictures
from karum.mining.ocr.recognizer import OcrModel, recognizer_for
from karum.mining.pages import Kind, Line, Page, Word
from karum.mining.triage import has_stray_glyphs, triage_picture, triage_text

if TYPE_CHECKING:
    from karum.mining.ocr.ink import Picture

READER_VERSION = 2  # Raise it when a page would be read otherwise, so that cached ones are read again.
_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".jp2")


@dataclass(frozen=True, slots=True)
class Method:
    """How pages are read. With no `ocr`, those that need it are only told apart."""

    profile: FontProfile
    ocr: OcrModel | None


@dataclass(frozen=True, slots=True)
class LoosePages:
    """Some pages of a file, for a worker that can't see it."""

    suffix: str
    content: bytes


def is_image(source: Path | LoosePages) -> bool:
    return source.suffix.lower() in _IMAGES


def count_pages(path: Path) -> int:
    if is_image(path):
        with pictures.opened_image(path) as image:
            return pictures.count_frames(image)
    with pdfs.opened(path) as document:
        return len(document)


def excerpt(path: Path, indices: range) -> LoosePages:
    return LoosePages(path.suffix, (pictures.excerpt if is_image(path) else pdfs.excerpt)(path, indices))


def read_pages(source: Path | LoosePages, indices: range, method: Method) -> bytes:
    """As JSON."""
    file, first = (source.content, indices.start) if isinstance(source, LoosePages) else (source, 0)
    pages = []
    if is_image(source):
        with pictures.opened_image(file) as image:
            frames = [pictures.frame_of(image, index - first) for index in indices]
        for index, grey in zip(indices, frames, strict=True):
            page = Page(index + 1, 0, 0, Kind.IMAGE, "it is an image file", [])
            pages.append(_scanned(page, grey, pictures.pixel_size(grey), method.ocr) if method.ocr else page)
    else:
        with pdfs.opened(file) as document:
            for index in indices:
                with closing(document[index - first]) as drawn:
                    pages.append(_read(drawn, index + 1, method))
    rows = [
        (page.number, page.width, page.height, page.kind, page.evidence, page.is_recognized, _rows(page))
        for page in pages
    ]
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode()


def _rows(page: Page) -> list[tuple[float, list[Word]]]:
    return [(line.y, line.words) for line in page.lines]


def decode_pages(content: bytes) -> list[Page]:
    return [
        Page(
            number,
            width,
            height,
            Kind(kind),
            evidence,
            [Line(number, y, list(map(Word._make, words))) for y, words in lines],
            is_recognized=is_recognized,
        )
        for number, width, height, kind, evidence, is_recognized, lines in json.loads(content)
    ]


def picture_verdict(drawn: pypdfium2.PdfPage, glyphs: Glyphs) -> tuple[Kind, str] | None:
    """The kind of a page that has no text layer to go by, and the evidence."""
    art = read_artwork(drawn)
    count, inner = len(glyphs.characters), int((abs(glyphs.baseline - glyphs.height / 2) < 0.4 * glyphs.height).sum())
    return triage_picture(count, inner, glyphs.hidden, art.image_share, art.covers_text, art.paths)


def _read(drawn: pypdfium2.PdfPage, number: int, method: Method) -> Page:
    glyphs = read_glyphs(drawn)
    if verdict := picture_verdict(drawn, glyphs):
        page = Page(number, glyphs.width, glyphs.height, *verdict, [])
        return _scanned(page, *pictures.render(drawn), method.ocr) if method.ocr and page.is_unread else page
    if method.profile.fonts:
        _mend_fonts(glyphs, method.profile)
    compose_accents(glyphs)
    lines, mended = method.profile.mend(lines_of(glyphs, number))
    words = [word.text for line in lines for word in line.words]
    kind, evidence = triage_text(words)
    fonts = f"its fonts are {', '.join(sorted(set(glyphs.font_names)))}" * (kind == Kind.BROKEN)
    page = Page(number, glyphs.width, glyphs.height, kind, "; ".join(filter(None, [evidence, mended, fonts])), lines)
    if method.ocr and (kind == Kind.BROKEN or has_stray_glyphs(words)):
        return _renamed(page, drawn, glyphs, method.profile, method.ocr)
    return page


def _mend_fonts(glyphs: Glyphs, profile: FontProfile) -> None:
    tables = list(map(profile.of_font, glyphs.font_names))
    pairs = zip(glyphs.characters, glyphs.font.tolist(), strict=True)
    glyphs.characters = [tables[font].get(character, character) for character, font in pairs]


def _scanned(page: Page, grey: "Picture", points: float, ocr: OcrModel) -> Page:
    from karum.mining.ocr.scans import read_scan

    scan = read_scan(grey, page.number, points, recognizer_for(ocr))
    kind, evidence = Kind.BLANK if scan.is_blank else page.kind, f"{page.evidence}; {scan.remark}"
    return Page(page.number, scan.width, scan.height, kind, evidence, scan.lines, is_recognized=bool(scan.lines))


def _renamed(page: Page, drawn: pypdfium2.PdfPage, glyphs: Glyphs, profile: FontProfile, ocr: OcrModel) -> Page:
    from karum.mining.ocr.mending import name_glyphs

    grey, points = pictures.render(drawn, glyphs.quarters)
    names = name_glyphs(glyphs, read_shapes(drawn, glyphs), page.lines, grey, points, recognizer_for(ocr))
    if names is None:
        return _scanned(page, grey, points, ocr) if page.is_unread else page
    count = sum(name != character for name, character in zip(names, glyphs.characters, strict=True))
    if not count and page.kind == Kind.TEXT:
        return page
    lines, _ = profile.mend(lines_of(replace(glyphs, characters=names), page.number))
    return replace(page, lines=lines, evidence=f"{page.evidence}; OCR renamed {count} glyphs", is_recognized=True)
