"""Read some pages of a PDF into lines. This is the work that is shared out and cached."""

import io
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock

import pypdfium2

from karum.errors import InputError
from karum.mining.accents import compose_accents
from karum.mining.fonts import FontProfile
from karum.mining.glyphs import Glyphs, read_artwork, read_glyphs
from karum.mining.lines import lines_of
from karum.mining.pages import Kind, Line, Page, Word
from karum.mining.triage import triage_picture, triage_text

READER_VERSION = 1  # Raise it when a page would be read otherwise, so that cached ones are read again.
_PDFIUM = RLock()  # It is not thread-safe, and a Dask worker may have threads.


@contextmanager
def opened(source: Path | bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(source)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted; save a copy that needs no password") from None
        raise InputError(f"it is damaged, or is no PDF: {error}") from None


def excerpt(path: Path, indices: range) -> bytes:
    """Those pages as a PDF of their own, for a worker that can't see the file."""
    with opened(path) as document, closing(pypdfium2.PdfDocument.new()) as part:
        part.import_pages(document, list(indices))
        part.save(buffer := io.BytesIO())
    return buffer.getvalue()


def read_pages(source: Path | bytes, indices: range, profile: FontProfile) -> bytes:
    """As JSON. Bytes are an `excerpt`, which holds just those pages."""
    rows = []
    with opened(source) as document:
        for place, index in enumerate(indices):
            with closing(document[place if isinstance(source, bytes) else index]) as page:
                found = _read(page, index + 1, profile)
            lines = [(line.y, line.words) for line in found.lines]
            rows.append((found.number, found.width, found.height, found.kind, found.evidence, lines))
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode()


def decode_pages(content: bytes) -> list[Page]:
    return [
        Page(
            number,
            width,
            height,
            Kind(kind),
            evidence,
            [Line(number, y, list(map(Word._make, words))) for y, words in lines],
        )
        for number, width, height, kind, evidence, lines in json.loads(content)
    ]


def _read(page: pypdfium2.PdfPage, number: int, profile: FontProfile) -> Page:
    glyphs, art = read_glyphs(page), read_artwork(page)
    if verdict := triage_picture(len(glyphs.characters), glyphs.hidden, art.image_share, art.covers_text, art.paths):
        return Page(number, glyphs.width, glyphs.height, *verdict, [])
    if profile.fonts:
        _mend_fonts(glyphs, profile)
    compose_accents(glyphs)
    lines, mended = profile.mend(lines_of(glyphs, number))
    kind, evidence = triage_text([word.text for line in lines for word in line.words])
    fonts = f"its fonts are {', '.join(sorted(set(glyphs.font_names)))}" * (kind == Kind.BROKEN)
    return Page(number, glyphs.width, glyphs.height, kind, "; ".join(filter(None, [evidence, mended, fonts])), lines)


def _mend_fonts(glyphs: Glyphs, profile: FontProfile) -> None:
    tables = list(map(profile.of_font, glyphs.font_names))
    pairs = zip(glyphs.characters, glyphs.font.tolist(), strict=True)
    glyphs.characters = [tables[font].get(character, character) for character, font in pairs]
