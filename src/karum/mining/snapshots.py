"""A page as an image, for a vision model or a reviewer."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from karum.errors import InputError
from karum.formats.records import Box
from karum.mining.series import file_of_page

if TYPE_CHECKING:
    from PIL.Image import Image

    from karum.mining.ocr.ink import Picture

_LONG_SIDE = 2000  # Pixels. Services scale a larger image down.
_MARGIN, _CONTEXT = 6, 45  # Points around a tablet: to its frame, and to the edge of the picture.
_FRAME = "#c2410c"


def snapshots(places: Iterable[tuple[Path, int]]) -> list[bytes]:
    """PNG files of some pages, each given by its file and its index there."""
    return [_snapshot(path, path.stat().st_mtime_ns, index) for path, index in places]


@lru_cache(maxsize=8)  # Neighbouring tablets share pages.
def _snapshot(path: Path, modified: int, index: int) -> bytes:
    return _png(_picture(path, modified, index)[0])


def framed(document: Path, boxes: Sequence[Box], whole: bool) -> bytes:
    """A PNG of the page that these boxes are on, with a frame around each."""
    from PIL import ImageDraw

    if boxes[0].document or document.suffix.lower() in (".csv", ".tsv"):
        raise InputError(f"{document.name} holds only the text of its pages")
    try:
        path, index = file_of_page(document, boxes[0].page)
        grey, points = _picture(path, path.stat().st_mtime_ns, index)
    except (InputError, OSError) as error:
        raise InputError(f"the page can't be shown: {document}: {getattr(error, 'strerror', None) or error}") from None
    image = grey.convert("RGB")
    for _, left, top, right, bottom, _ in boxes:
        corners = left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN
        ImageDraw.Draw(image).rectangle([each / points for each in corners], outline=_FRAME, width=3)
    top = max(0, (min(box.top for box in boxes) - _CONTEXT) / points)
    bottom = min(image.height, (max(box.bottom for box in boxes) + _CONTEXT) / points)
    return _png(image if whole or top >= bottom else image.crop((0, top, image.width, bottom)))


@lru_cache(maxsize=4)  # Setting a scan upright takes OCR, and a page is framed for each of its tablets.
def _picture(path: Path, _modified: int, index: int) -> tuple["Image", float]:
    """Upright and level, as it is read, with the size of a pixel in points."""
    from PIL import Image

    from karum.mining import pdfs
    from karum.mining.glyphs import read_glyphs
    from karum.mining.ocr import pictures
    from karum.mining.reading import is_image, picture_verdict

    if is_scan := is_image(path):
        with pictures.opened_image(path) as file:
            grey = pictures.frame_of(file, index)
        points = pictures.pixel_size(grey)
    else:
        with pdfs.opened(path) as document, closing(document[index]) as page:
            glyphs = read_glyphs(page)
            is_scan = bool(picture_verdict(page, glyphs))
            grey, points = pictures.render(page, None if is_scan else glyphs.quarters)
    image = _upright(grey) if is_scan else Image.fromarray(grey)
    image.thumbnail((_LONG_SIDE, _LONG_SIDE))
    return image, points * max(grey.shape) / max(image.size)


def _upright(grey: "Picture") -> "Image":
    from PIL import Image

    from karum.mining.ocr.recognizer import load_model, recognizer_for
    from karum.mining.ocr.scans import upright_angle

    angle = upright_angle(grey, recognizer_for(load_model()))
    square = 90 * round(angle / 90)
    image = Image.fromarray(grey).rotate(-square, expand=True)
    return image.rotate(square - angle, Image.Resampling.BILINEAR, fillcolor=255)


def _png(image: "Image") -> bytes:
    image.save(buffer := BytesIO(), "PNG", compress_level=3)
    return buffer.getvalue()
