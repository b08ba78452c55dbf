"""Images such as `p09.png` and `p10.png` are pages 9 and 10 of one document, `p*.png`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

_LAST_NUMBER = re.compile(r"[0-9]{1,5}(?=[^0-9]*$)")


def series_of(path: Path) -> Path:
    return path.with_stem(_LAST_NUMBER.sub("*", path.stem))


def page_number(path: Path) -> int | None:
    return int(found[0]) if (found := _LAST_NUMBER.search(path.stem)) else None


def series_among(images: Iterable[Path]) -> dict[Path, dict[int, Path]]:
    """The files of each series by page number. One in which two files have the same number is none."""
    found: dict[Path, list[tuple[int, Path]]] = defaultdict(list)
    for path in images:
        if (number := page_number(path)) is not None:
            found[series_of(path)].append((number, path))
    return {pattern: dict(sorted(files)) for pattern, files in found.items() if 1 < len(dict(files)) == len(files)}


def file_of_page(document: Path, number: int) -> tuple[Path, int]:
    """As `Shelf.locate`, for a document that was mined earlier."""
    if "*" in document.stem and not document.exists():
        for path in document.parent.iterdir():
            if page_number(path) == number and series_of(path) == document:
                return path, 0
    return document, number - 1
