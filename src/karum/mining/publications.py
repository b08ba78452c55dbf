"""Kaggle's `publications.csv`: the OCR text of many documents, a row a page, read as a stream."""

import logging
import re
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from karum.errors import InputError
from karum.formats.tables import Row, stream_table
from karum.mining.fonts import FontProfile
from karum.mining.pages import GLUED, MARK, TO_RAISED, Kind, Line, Page, Word
from karum.mining.triage import triage_text
from karum.notation.characters import SUPERSCRIPT_DIGITS, composed

log = logging.getLogger(__name__)
COLUMNS = ("page_text", "pdf_name", "page")
_LONGEST_PAGE = 200_000
_SIZE, _WIDTH, _LEADING = 10.0, 5.0, 12.0  # Made-up points.
_SYLLABLES = re.compile(r"-\w{1,3}-\w{1,3}\b|KÙ\.|GÍN|\bma-na\b|\b[aiu]m?-[nm]a\b")
_MARKDOWN = re.compile(r"^#+ |\*+(?=\S)|(?<=\S)\*+|^(?=[|: -]*---)[|: -]*$|</?(?:i|b|em|sub)>", re.MULTILINE)
_RAISED = re.compile(r"<sup>([^<>]{1,12})</sup>")
_TOKEN = re.compile(rf"(?<![^\s{SUPERSCRIPT_DIGITS}])[{SUPERSCRIPT_DIGITS}⁻]++(?![/⁄])|\S+")
_FROM_RAISED = str.maketrans(SUPERSCRIPT_DIGITS + "⁻", "0123456789-")


def documents(path: Path, encoding: str, profile: FontProfile) -> Iterator[tuple[str, Iterator[Page]]]:
    """Each document's name and pages. Its rows must stand together."""
    table = stream_table(path, COLUMNS, encoding)
    for column in set(COLUMNS) - set(table.columns):
        raise InputError(f"no column is named '{column}'")
    for name, rows in groupby(table.sound_rows(), key=lambda row: row.get("pdf_name")):
        yield name, _pages(path, rows, profile)


def _pages(path: Path, rows: Iterator[Row], profile: FontProfile) -> Iterator[Page]:
    """Most pages are far from any transliteration, and need not be cut into words."""
    waiting: deque[tuple[int, str]] = deque()
    since = 99  # Pages since the last with syllables.
    for row in rows:
        text = row.cells.get("page_text", "")
        if (number := _page_number(row.get("page"))) is None:
            log.warning("%s, line %d: skipped: '%s' is no page number", path, row.line, row.get("page")[:20])
            continue
        since = 0 if _SYLLABLES.search(text) else since + 1
        waiting.append((number, text))
        while len(waiting) > (0 if since <= 2 else 1):  # The page before may end with a heading.
            yield text_page(*waiting.popleft(), profile, is_wanted=since <= 2)
    yield from (text_page(*each, profile, is_wanted=False) for each in waiting)


def _page_number(cell: str) -> int | None:
    """pandas may have saved it as `3.0`."""
    try:
        return int(number) if (number := float(cell)).is_integer() and 0 <= number < 10**6 else None
    except ValueError:
        return None


def text_page(number: int, text: str, profile: FontProfile, is_wanted: bool = True) -> Page:
    if len(text) > _LONGEST_PAGE:
        return Page(number, 0, 0, Kind.BROKEN, f"it has over {_LONGEST_PAGE:,} characters", [], True)
    if not text.strip():
        return Page(number, 0, 0, Kind.BLANK, "it has no text", [], True)
    if not is_wanted:
        return Page(number, 0, 0, Kind.TEXT, "no transliteration is near", [], True)
    text = composed(text.replace("\\r", "").replace("\\n", "\n").replace("\\t", "\t"))
    text = _RAISED.sub(_raised, _MARKDOWN.sub("", text)).replace("|", "\t")
    rows = [_words(row.strip().replace("\t", "    ")) for row in text.splitlines()]
    lines, mended = profile.mend(
        [Line(number, _LEADING * place, words) for place, words in enumerate(rows, 2) if words]
    )
    kind, evidence = triage_text([word.text for line in lines for word in line.words])
    width = max((line.right for line in lines), default=0) + 2 * _SIZE
    return Page(
        number, width, _LEADING * (len(rows) + 3), kind, "; ".join(filter(None, [evidence, mended])), lines, True
    )


def _raised(match: re.Match[str]) -> str:
    return f"{{{match[1]}}}" if any(map(str.isalpha, match[1])) else match[1].translate(TO_RAISED)


def _words(row: str) -> list[Word]:
    words = []
    for token in _TOKEN.finditer(row):
        left, right, text = _SIZE + _WIDTH * token.start(), _SIZE + _WIDTH * token.end(), token[0]
        bare = text.rstrip(SUPERSCRIPT_DIGITS + "⁻")
        if bare:
            words.append(Word(bare, left, right, _SIZE))
        if bare != text:
            words.append(Word(text[len(bare) :].translate(_FROM_RAISED), left, right, _SIZE, MARK | GLUED * bool(bare)))
    return words
