"""Images such as `p09.png` and `p10.png` are pages 9 and 10 of one document, `p*.png`."""

import re
from pathlib import Path

_LAST_NUMBER = re.compile(r"[0-9]{1,5}(?=[^0-9]*$)")


def series_of(path: Path) -> Path:
    return path.with_stem(_LAST_NUMBER.sub("*", path.stem))


def page_number(path: Path) -> int | None:
    return int(found[0]) if (found := _LAST_NUMBER.search(path.stem)) else None
