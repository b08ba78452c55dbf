"""Cut a document into what an LLM is shown at one time: a heading's block, or a window of pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from karum.mining.leaning import leaning
from karum.mining.pages import Line, Role
from karum.mining.printed import body_lines
from karum.mining.sections import Section
from karum.mining.tablets import Tablet

_WINDOW = 3  # Pages. The last of one window is the first of the next.
_AFTER_THE_TABLET = 80  # Lines. What comes later is commentary.
_LEAST_LEANING = 2.5


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """`label` is its heading's, and a window has none. `tablets` are those that the layout gave, wholly within it."""

    label: str
    lines: Sequence[Line]
    tablets: Sequence[Tablet]
    plain: bool

    @property
    def pages(self) -> list[int]:
        return sorted({line.page for line in self.lines})


@dataclass
class Blocks:
    """One document's sections. Those of mere text or with no heading go into windows, and with `windows` all."""

    windows: bool
    _headed: list[Block] = field(default_factory=list)
    _loose: list[Line] = field(default_factory=list)
    _tablets: list[Tablet] = field(default_factory=list)
    _plain: bool = False

    def add(self, section: Section, tablets: Sequence[Tablet]) -> None:
        lines = body_lines([*section.heading, *section.lines])
        self._plain |= section.plain
        if self.windows or section.plain or not section.label:
            self._loose += lines
            self._tablets += tablets
        elif _has_source(lines):
            taken = (Role.SOURCE, Role.TRANSLATION)
            last = max(index for index, line in enumerate(lines) if line.role in taken or _has_source([line]))
            self._headed.append(Block(section.label, lines[: last + _AFTER_THE_TABLET], tablets, False))

    def __iter__(self) -> Iterator[Block]:
        yield from self._headed
        pages = [(number, list(lines)) for number, lines in groupby(self._loose, key=lambda line: line.page)]
        for _, found in groupby(enumerate(pages), key=lambda item: item[1][0] - item[0]):
            run = [page for _, page in found]
            for start in range(0, max(1, len(run) - 1), _WINDOW - 1):
                window = dict(run[start : start + _WINDOW])
                if _has_source(lines := [line for page in window.values() for line in page]):
                    within = [each for each in self._tablets if all(box.page in window for box in each.boxes)]
                    yield Block("", lines, within, self._plain)


def _has_source(lines: Sequence[Line]) -> bool:
    """In columns, only a line's first words are transliteration."""
    return any(line.role == Role.SOURCE or leaning(line.words[:5]) >= _LEAST_LEANING for line in lines)
