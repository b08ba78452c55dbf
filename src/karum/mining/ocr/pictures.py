"""Grey pictures of pages, from image files and PDFs. Sizes are checked before anything is decoded."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from PIL import Image, ImageOps

from karum.errors import InputError

MAX_PIXELS = 80_000_000  # An A3 sheet at 600 dpi has 70 million.
_LONG_SIDE = 842  # The points that an image file is taken to have, as A4 does. Its own dpi is often wrong.
_FEWEST, _MOST = 2200, 4800  # Pixels on the longer side.
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000")
_TOO_LARGE = f"it has more than {MAX_PIXELS // 10**6} million pixels on a page; scan it at 300 to 600 dpi"


@contextmanager
def opened_image(source: Path | bytes) -> Iterator[Image.Image]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS) as image,
        ):
            _check(*image.size)
            yield image
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    except (FileNotFoundError, PermissionError):
        raise
    except (OSError, SyntaxError, EOFError, ValueError, TypeError) as error:  # Pillow's decoders raise all of these.
        raise InputError(f"it is damaged, or is no image: {str(error).partition(' file ')[0]}") from None


def count_frames(image: Image.Image) -> int:
    """Only a TIFF's are pages; a JPEG's second is a preview."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def frame_of(image: Image.Image, index: int) -> NDArray[np.uint8]:
    image.seek(index)
    _check(*image.size)
    frame = ImageOps.exif_transpose(image)
    if frame.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them.
        frame = Image.fromarray((np.asarray(frame) >> 8).astype(np.uint8))
    if frame.has_transparency_data:
        frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    frame = frame.convert("L")
    across, down = (float(each) for each in image.info.get("dpi", (1, 1)))
    if 0 < across <= 4 * down <= 16 * across and abs(across - down) > 0.1 * down:  # As fax software saves it.
        frame = frame.resize((round(frame.width * max(1, down / across)), round(frame.height * max(1, across / down))))
    frame.thumbnail((_MOST, _MOST), Image.Resampling.BOX)
    return np.asarray(frame)


def pixel_size(frame: NDArray[np.uint8]) -> float:
    """In points."""
    return _LONG_SIDE / int(max(frame.shape))


def excerpt(path: Path, indices: range) -> bytes:
    """Those frames as a TIFF of their own."""
    with opened_image(path) as image:
        first, *others = (Image.fromarray(frame_of(image, index)) for index in indices)
    first.save(buffer := BytesIO(), "TIFF", save_all=True, append_images=others, compression="tiff_adobe_deflate")
    return buffer.getvalue()


def render(page: pypdfium2.PdfPage, quarters: int | None = None) -> tuple[NDArray[np.uint8], float]:
    """With the size of a pixel in points. `quarters` are clockwise turns, in place of the page's own."""
    sizes = [each.get_px_size() for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
    for size in sizes:
        _check(*size)
    # A scan is quickest, and sharpest, at its own resolution.
    scale = int(np.clip(max(map(max, sizes), default=3000), _FEWEST, _MOST)) / max(1, *page.get_size())
    rotation = 0 if quarters is None else (90 * quarters - page.get_rotation()) % 360
    bitmap = page.render(scale * (1 - 1e-6), rotation, grayscale=True, draw_annots=False, may_draw_forms=False)
    return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width), 1 / scale


def _check(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(_TOO_LARGE)
