"""Set aside what surrounds a page's text: running heads, page numbers and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from karum.mining.headings import COMMENTARY, TRANSLATION, TRANSLITERATION, label_in
from karum.mining.leaning import SIDE, leaning
from karum.mining.pages import GLUED, MARK, Line, Page, Role

_PAGE_NUMBER = re.compile(
    r"[\[(–—-]? ?(?:(?i:page|p\.|s\.) )?(?:[0-9]{1,4}|[ivxlc]{1,6})(?: ?(?:/|of) ?[0-9]+)? ?[\])–—-]?"
)
_NUMBERS = re.compile("[0-9]+")
_MARGIN = 0.17  # Of the page's height.


def body_size(lines: Sequence[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.words)
    return sizes.most_common(1)[0][0] if sizes else 0.0


def _edges(page: Page) -> list[list[Line]]:
    """The outermost lines at the top and at the bottom, each followed by those further in."""
    return [page.lines[:3], page.lines[:-4:-1]]


def _shape(line: Line) -> str:
    return _NUMBERS.sub("", line.text).strip()


def mark_running_heads(page: Page, neighbours: Sequence[Page]) -> None:
    others = [(_shape(line), line.y) for each in neighbours for edge in _edges(each) for line in edge[:2]]
    for edge in _edges(page):
        for depth, line in enumerate(edge[:2]):
            inner = edge[depth + 1] if depth + 1 < len(edge) else None
            repeats = sum(shape == _shape(line) and (page.plain or abs(y - line.y) < 2) for shape, y in others)
            if not _is_running(line, inner, page, repeats):
                break
            line.role = Role.RUNNING_HEAD


def _is_running(line: Line, inner: Line | None, page: Page, repeats: int) -> bool:
    in_margin = page.plain or not _MARGIN * page.height < line.y < (1 - _MARGIN) * page.height
    is_apart = inner is None or abs(line.y - inner.y) > 1.75 * max(line.size, inner.size)
    if _PAGE_NUMBER.fullmatch(line.text):
        return page.plain or (is_apart and (in_margin or repeats > 0))
    text = line.text
    if (
        not in_margin
        or SIDE.fullmatch(text)
        or any(each.match(text) for each in (TRANSLATION, TRANSLITERATION, COMMENTARY))
    ):
        return False
    is_smaller = line.size < 0.95 * body_size(page.lines)
    first, last = line.words[0], line.words[-1]
    has_page_number = len(line.words) > 1 and (
        (first.text.isdigit() and line.words[1].left - first.right > 4 * line.size)
        or (last.text.isdigit() and last.left - line.words[-2].right > 4 * line.size)
    )
    if label_in(line, line.is_bold):
        return is_apart and not line.is_bold and (is_smaller or has_page_number)
    if any("-" in word.text and leaning([word]) > 0 for word in line.words) or not any(map(str.isalpha, _shape(line))):
        return False
    is_prose = leaning(line.words) < 0
    if page.plain:  # Two translations may well end their pages alike, but not in capitals or beside a number.
        is_titled = text.isupper() or first.text.isdigit() or last.text.isdigit()
        return is_prose and (repeats > 1 or (repeats > 0 and is_titled) or (text.isupper() and len(line.words) > 1))
    is_outermost = not 0.06 * page.height < line.y < 0.94 * page.height
    return is_apart and (
        repeats > 0 or has_page_number or (is_prose and (text.isupper() or (is_smaller and is_outermost)))
    )


def mark_footnotes(lines: Sequence[Line]) -> None:
    """In one column: small prose at its foot, among which a line begins with a note's number."""
    start = len(lines)
    while start and lines[start - 1].size <= lines[-1].size + 0.2:
        start -= 1
    if not start or lines[-1].size > 0.95 * lines[start - 1].size:
        return
    small = lines[start:]
    # A tablet's own text is smaller than its heading, and has raised numbers too, but within its lines.
    if (
        any(word.style & (MARK | GLUED) == MARK for line in small for word in line.words[1:])
        or lines[start - 1].is_bold
    ):
        return
    marks = {word.text for line in lines[:start] for word in line.words if word.style & MARK}
    for line in small:
        number = "".join(_NUMBERS.findall(line.words[0].text)[:1]) * line.words[0].text[0].isdigit()
        is_marked = number in marks or (line.words[0].style & MARK and number.isdigit() and int(number[:6]) > 1)
        if is_marked and leaning(line.words) <= 0 and leaning([word for each in small for word in each.words]) < 0:
            # A note that runs over from the page before has no number, and stands apart from the text above it.
            first = lines.index(line)
            while first > start and lines[first].y - lines[first - 1].y < 1.6 * line.size:
                first -= 1
            for each in lines[first:]:
                each.role = Role.FOOTNOTE
            return


def without_interruptions(lines: Sequence[Line]) -> list[Line]:
    """Less the small prose at a column's foot, where a tablet's text goes on after it in the next column."""
    for end, (last, after) in enumerate(pairwise(lines), 1):
        if last.shares_column(after) or after.y > last.y or last.size > 0.95 * after.size:
            continue
        start = end
        while start and lines[start - 1].size < last.size + 0.2 and lines[start - 1].page == last.page:
            start -= 1
        foot, before = lines[start:end], lines[start - 1]
        # An interlinear translation may be in small type too, but not only at the foot.
        is_own_type = not any(abs(line.size - last.size) < 0.2 for line in lines[max(0, start - 3) : start])
        is_set_off = foot[0].text[0].isdigit() or foot[0].y - before.y > 1.6 * before.size
        goes_on = leaning(after.words[:3]) > 0 or leaning(before.words) < 0
        if (
            start
            and is_own_type
            and is_set_off
            and goes_on
            and leaning([word for each in foot for word in each.words]) < 0
        ):
            for line in foot:
                line.role = Role.FOOTNOTE
    return [line for line in lines if line.role != Role.FOOTNOTE]
