"""The HTML report: each page drawn from its lines, with what was taken and what was skipped."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from karum.formats.files import open_output
from karum.formats.pages import load_template, render
from karum.formats.records import Edition
from karum.mining.pages import Kind, Line, Page, Role, Word
from karum.mining.printed import cell_spans

MOST_DRAWN = 2000  # Pages. A browser can't show many more.
_TAKEN = (Role.HEADING, Role.SOURCE, Role.TRANSLATION)


@dataclass(slots=True)
class Document:
    """A PDF, or one publication of a table. `unread` has the pages that can't be read, with the evidence."""

    name: str
    kinds: Counter[Kind] = field(default_factory=Counter)
    unread: list[tuple[int, Kind, str]] = field(default_factory=list)
    editions: Sequence[Edition] = ()
    doubts: Sequence[Sequence[str]] = ()
    drawn: range = range(0)  # Where its pages lie in the spool.


class Report:
    """Pages go to a scratch file as they come, so that memory does not grow with them."""

    def __init__(self) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._template, self._drawn, self._undrawn = load_template("mined_page.html"), 0, 0

    def add(self, document: Document, number: int, page: Page) -> None:
        """`number` is the document's, in the report."""
        if page.plain and not page.lines:
            return
        if self._drawn >= MOST_DRAWN:
            self._undrawn += 1
            return
        roles = Counter(line.role for line in page.lines if not page.is_unread)
        cells = [cell for line in page.lines for cell in _cells(line)]
        start, self._drawn = document.drawn.start if document.drawn else self._spool.tell(), self._drawn + 1
        self._spool.write(
            self._template.render(page=page, document=number, cells=cells, roles=roles, taken=_TAKEN).encode()
        )
        document.drawn = range(start, self._spool.tell())

    def write(
        self, path: Path, summary: str, documents: Sequence[Document], failures: Sequence[tuple[str, str]]
    ) -> None:
        values = {"summary": summary, "documents": documents, "failures": failures, "undrawn": self._undrawn}
        with open_output(path) as file:
            file.writelines(render("mined.html", pages_of=self._pages_of, **values))

    def close(self) -> None:
        self._spool.close()

    def _pages_of(self, document: Document) -> Iterator[Markup]:
        self._spool.seek(document.drawn.start)
        while self._spool.tell() < document.drawn.stop:
            yield Markup(self._spool.readline().decode())  # It was escaped as it was written.


def _cells(line: Line) -> Iterator[tuple[str, Role, float, float, float, float]]:
    """The text, its role, left edge, baseline, width and size, for each stretch of a line that has no wide gap."""
    words: Sequence[Word] = line.words
    for start, end in cell_spans(line):
        role = Role.TRANSLATION if line.role == Role.SOURCE and 0 < line.split <= start else line.role
        left, text = words[start].left, " ".join([word.text for word in words[start:end]])
        yield text, role, left, line.y, round(words[end - 1].right - left, 1), line.size
