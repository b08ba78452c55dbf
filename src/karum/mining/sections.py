"""Cut a document's pages into sections at the headings, holding only a window of pages at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from karum.mining.flow import reading_order
from karum.mining.furniture import body_size, mark_running_heads
from karum.mining.headings import (
    COMMENTARY,
    ENVELOPE,
    TRANSLATION,
    TRANSLITERATION,
    is_continuation,
    label_in,
    unusual_label,
)
from karum.mining.leaning import SIDE, leaning
from karum.mining.pages import Line, Page, Role
from karum.notation.labels import citations

_WINDOW = 2  # Pages on each side, in which running heads recur.
_LONGEST_PROSE, _LONGEST_SECTION = 300, 5000  # Lines.


@dataclass(slots=True)
class Section:
    """What follows a heading. It `is_cut` if the next page is missing or can't be read."""

    label: str = ""
    heading: list[Line] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    plain: bool = False
    is_cut: bool = False
    is_doubtful: bool = False  # Its heading names no known series, and may be a chapter's.
    prose_run: int = 0


def sections(pages: Iterable[Page]) -> Iterator[Section | Page]:
    """Each section as it ends, and each page once every section that has lines on it has been given."""
    section, waiting, last = Section(), deque[Page](), None
    for page, neighbours in _windows(pages):
        if page.is_unread or (last is not None and page.number != last + 1):
            # A photograph may stand within a tablet, but so may a page of its text.
            section.is_cut = True
            yield section
            section = Section()
        last = page.number
        waiting.append(page)
        if not page.is_unread:
            mark_running_heads(page, neighbours)
            lines = reading_order(page)
            size = body_size(lines)
            for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
                if (opened := _opened(section, line, before, after, size)) is not section:
                    yield section
                    section = opened
                section.plain = page.plain
        first_open = next((line.page for line in (*section.heading, *section.lines[:1])), None)
        while waiting and waiting[0].number != first_open:
            yield waiting.popleft()
    yield section
    yield from waiting


def _windows(pages: Iterable[Page]) -> Iterator[tuple[Page, list[Page]]]:
    """Each page with its neighbours as they were read."""
    behind: deque[Page] = deque(maxlen=_WINDOW)
    ahead: deque[Page] = deque()

    def advance() -> tuple[Page, list[Page]]:
        page, neighbours = ahead.popleft(), [*behind]
        behind.append(replace(page))
        return page, [*neighbours, *ahead]

    for page in pages:
        ahead.append(page)
        if len(ahead) > _WINDOW:
            yield advance()
    while ahead:
        yield advance()


def _opened(section: Section, line: Line, before: Line | None, after: Line | None, size: float) -> Section:
    """Add the line to the section, or begin a new one with it."""
    is_larger = line.size > 1.12 * size
    is_apart = before is None or not 0 < line.y - before.y < 1.6 * line.size
    is_set_off = line.is_bold or (is_larger and is_apart)
    label = label_in(line, is_set_off)
    if label is not None and (is_set_off or is_apart or (line.size > 0.93 * size and not _goes_on(after))):
        line.role = Role.HEADING
        if label == section.label and (before is None or is_continuation(line)):
            return section
        if section.heading and not section.lines:  # A heading of two lines, such as a number and then a label.
            if not citations(section.label):
                section.label = label
                section.heading.append(line)
                return section
            if not (is_apart and is_set_off):
                section.heading.append(line)
                return section
        return Section(label, [line])
    is_source = leaning(line.words) > 0
    is_title = (
        line.is_bold
        and is_apart
        and leaning(line.words) < 1
        and (line.text[0].isalnum() or line.text[0] == "(")
        and not _names_part(line)
    )
    section.prose_run = 0 if is_source else section.prose_run + 1
    has_source = section.prose_run <= len(section.lines)
    if is_title and (label := unusual_label(line)) and (has_source or not section.label or section.is_doubtful):
        line.role = Role.HEADING
        return Section(label, [line], is_doubtful=True)
    # Between a transliteration and its translation, a title is the translation's.
    is_title = is_title and not (section.prose_run == 1 and len(line.words) < 3 and not line.text[0].isdigit())
    if (is_title and has_source) or section.prose_run > _LONGEST_PROSE or len(section.lines) > _LONGEST_SECTION:
        return Section()
    section.lines.append(line)
    return section


def _goes_on(after: Line | None) -> bool:
    """Whether the next line continues a sentence."""
    return (
        after is not None and after.text.split()[0].isalpha() and after.text[0].islower() and leaning(after.words) < -2
    )


def _names_part(line: Line) -> bool:
    texts = [line.text, *(word.text for word in line.words if len(line.words) < 3)]
    return any(
        each.fullmatch(text) for each in (SIDE, ENVELOPE, TRANSLATION, TRANSLITERATION, COMMENTARY) for text in texts
    )
