"""A page as an image for a vision model."""

from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache
from io import BytesIO
from pathlib import Path

_LONG_SIDE = 2000  # Pixels. Services scale a larger image down.


def snapshots(places: Iterable[tuple[Path, int]]) -> list[bytes]:
    """PNG files of some pages, each given by its file and its index there."""
    return [_snapshot(path, path.stat().st_mtime_ns, index) for path, index in places]


@lru_cache(maxsize=8)  # Neighbouring tablets share pages.
def _snapshot(path: Path, _modified: int, index: int) -> bytes:
    from PIL import Image

    from karum.mining import pdfs
    from karum.mining.ocr import pictures
    from karum.mining.reading import IMAGES

    if path.suffix.lower() in IMAGES:
        with pictures.opened_image(path) as file:
            grey = pictures.frame_of(file, index)
    else:
        with pdfs.opened(path) as document, closing(document[index]) as page:
            grey, _ = pictures.render(page)
    image = Image.fromarray(grey)
    image.thumbnail((_LONG_SIDE, _LONG_SIDE))
    image.save(buffer := BytesIO(), "PNG")
    return buffer.getvalue()
