"""Read the texts to translate, from plain text, ATF or a table."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from karum.errors import InputError
from karum.formats.atf import Atf, is_atf
from karum.formats.files import StrPath, display_name, split_lines
from karum.formats.tables import Table, read_table_or_text
from karum.notation.limits import refusal

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Text:
    id: str
    line: int
    content: str
    label: str = ""

    @property
    def title(self) -> str:
        return " = ".join(filter(None, [self.id, self.label]))


@dataclass(frozen=True, slots=True)
class Texts:
    name: str
    format: str
    one_per_line: bool
    texts: list[Text]
    atf: Atf | None = None

    def __post_init__(self) -> None:
        for text in self.texts:
            if fault := refusal(text.content):
                advice = ". A blank line separates tablets, and --lines makes each line a text." * (
                    self.format == "text" and not self.one_per_line
                )
                raise InputError(f"{self.name}, line {text.line}: {fault}{advice}")


def read_texts(path: StrPath, lines: bool, encoding: str, wants_atf: bool = False) -> Texts:
    content = read_table_or_text(path, ["transliteration"], encoding)
    if not isinstance(content, Table):
        return plain_texts(display_name(path), content, lines, wants_atf)
    texts = [Text(name, row.line, row.get("transliteration")) for name, row in content.named_rows()]
    return Texts(content.name, content.format, True, texts)


def plain_texts(name: str, content: str, lines: bool, wants_atf: bool = False) -> Texts:
    if not lines and is_atf(name, content, or_nothing=wants_atf):
        atf = Atf(content)
        for fault in atf.faults:
            log.warning("%s, line %d: %s", name, fault.line, fault.reason)
        texts = [
            Text(each.id or str(number), each.row, each.text, each.label) for number, each in enumerate(atf.entries, 1)
        ]
        return Texts(name, "atf", False, texts, atf)
    found = enumerate(split_lines(content), 1) if lines else _tablets(content)
    return Texts(name, "text", lines, [Text(str(number), *text) for number, text in enumerate(found, 1)])


def _tablets(content: str) -> Iterator[tuple[int, str]]:
    """Each tablet's first line number and text."""
    for has_text, run in groupby(enumerate(split_lines(content), 1), key=lambda line: bool(line[1].strip())):
        if has_text:
            numbers, lines = zip(*run, strict=True)
            yield numbers[0], "\n".join(lines)
