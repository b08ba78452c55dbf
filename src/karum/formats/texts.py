"""Read the texts to translate, from plain text or a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from karum.errors import InputError
from karum.formats.files import StrPath, display_name, split_lines
from karum.formats.tables import Table, read_table_or_text
from karum.notation.limits import refusal

_ATF_HEADING = re.compile(r"^&[A-Z][0-9]", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Text:
    id: str
    line: int
    content: str


@dataclass(frozen=True, slots=True)
class Texts:
    name: str
    format: str
    one_per_line: bool
    texts: list[Text]

    def __post_init__(self) -> None:
        for text in self.texts:
            if fault := refusal(text.content):
                advice = ". A blank line separates tablets, and --lines makes each line a text." * (
                    not self.one_per_line
                )
                raise InputError(f"{self.name}, line {text.line}: {fault}{advice}")


def read_texts(path: StrPath, lines: bool, encoding: str) -> Texts:
    content = read_table_or_text(path, ["transliteration"], encoding)
    if not isinstance(content, Table):
        return plain_texts(display_name(path), content, lines)
    texts = [Text(name, row.line, row.get("transliteration")) for name, row in content.named_rows()]
    return Texts(content.name, content.format, True, texts)


def plain_texts(name: str, content: str, lines: bool) -> Texts:
    found = enumerate(split_lines(content), 1) if lines else _tablets(content)
    return Texts(name, "text", lines, [Text(str(number), *text) for number, text in enumerate(found, 1)])


def _tablets(content: str) -> Iterator[tuple[int, str]]:
    """Each tablet's first line number and text. In ATF a heading starts a tablet, and blank lines mean nothing."""
    is_atf = _ATF_HEADING.search(content) is not None
    first, tablet = 0, list[str]()
    for number, line in enumerate(split_lines(content), 1):
        if tablet and (_ATF_HEADING.match(line) if is_atf else not line.strip()):
            yield first, "\n".join(tablet)
            tablet = []
        if line.strip():
            first = first if tablet else number
            tablet.append(line)
    if tablet:
        yield first, "\n".join(tablet)
