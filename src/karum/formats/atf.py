"""Parse ATF, in the CDLI, ORACC and eBL dialects, into entries of numbered lines."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import PurePath
from typing import Any

from karum.formats.files import StrPath, split_lines
from karum.formats.records import Skipped
from karum.notation import normalize_source
from karum.notation.characters import plain_spaces
from karum.notation.model_input import model_input
from karum.notation.screening import is_transliteration

MACHINE_MARK = "[machine draft"
_HEADING = re.compile(r"&\s*([A-Z][0-9]+\b|[^=]*)\s*=?(.*)")
_CATALOGUE_START, _CATALOGUE_END = "Primary publication:", "Transliteration:"
_SURE_SIGN = re.compile(r"^(?:&[A-Z][0-9]|Primary\spublication:)", re.MULTILINE)
_WEAK_SIGN = re.compile(r"^[^\S\n]*(?:@(?:obverse|reverse|tablet|column)\b|#tr[.:]|#atf:)", re.MULTILINE)
_NUMBERED = re.compile(r"((?:[A-Za-z]\+?)?[0-9][0-9a-z'′’+.-]{0,15}?)\.(?:\s+|$|(?=[a-zš\[_]{2}))(.*)")
_INTERLINEAR = re.compile(r"#\s?tr(?=[.:-])(?:[.-]\s?([a-z]{2,3}\b(?:-\w+)*))?(?:\.\((.{1,40}?)\))?\.?\s?:?(.*)", re.I)
_PARAGRAPH = re.compile(r"@\(([^()]{1,60})\)(.*)|@label\+?\s+(.{1,60})()$")
_DASH = re.compile("[-‐-―]")
_PRIME = re.compile("[′’]")
_TAG = re.compile(r"@\s*([A-Za-z]*)(.*)")
_SIDES = ("obverse", "reverse", "left", "right", "top", "bottom", "edge", "lower", "upper", "face", "surface", "seal")
_OBJECTS = ("tablet", "envelope", "case", "prism", "bulla", "object", "fragment")
_DIVISIONS = (
    *("column", "h", "m", "div", "end", "composite", "include", "note", "variant", "variants", "endvariants"),
    *("catchline", "colophon", "date", "signature", "signatures", "summary", "witnesses"),
)


@dataclass(frozen=True, slots=True)
class Line:
    """A line of the tablet, or with no `number` a tag or a note on its state. `row` counts the file's lines."""

    row: int
    text: str
    side: str = ""
    column: str = ""
    number: str = ""


@dataclass(frozen=True, slots=True)
class Rendering:
    """A piece of translation: under the line at `row`, or in a block, where labels name its lines."""

    row: int
    language: str
    text: str
    first: str = ""
    last: str = ""


@dataclass
class Entry:
    row: int
    id: str = ""
    label: str = ""
    catalogue: dict[str, str] = field(default_factory=dict)
    dialect: str = ""
    lines: list[Line] = field(default_factory=list)
    renderings: list[Rendering] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The lines as written. Empty if there are only tags and notes."""
        return "\n".join(line.text for line in self.lines) if any(line.number for line in self.lines) else ""


def is_atf(path: StrPath, content: str, *, or_nothing: bool = False) -> bool:
    """Plain text may carry `@obverse` too, so that tells only where plain text is not an option."""
    return PurePath(path).suffix.lower() == ".atf" or bool(
        (or_nothing and _WEAK_SIGN.search(content)) or _SURE_SIGN.search(content)
    )


def is_draft(row: str) -> bool:
    return row.startswith("#") and row.partition(":")[2].lstrip().startswith(MACHINE_MARK)


class Atf:
    """A file's rows, its entries, and the rows that could not be used."""

    def __init__(self, content: str) -> None:
        self.rows = split_lines(content)
        self.entries: list[Entry] = []
        self.faults: list[Skipped] = []
        self._catalogue: dict[str, str] = {}
        self._in_catalogue = False
        self._current: Entry | None = None
        self._side = self._column = self._block_language = ""
        self._open: type | None = None  # What an indented row would continue; `str` for a comment.
        self._continuations: list[tuple[list[Any], int, list[str]]] = []  # Joined once, since a row may have many.
        self._last_line: Line | None = None
        for number, row in enumerate(self.rows, 1):
            self._read(number, row)
        for items, index, texts in self._continuations:
            items[index] = replace(items[index], text=" ".join([items[index].text, *texts]).strip())

    def _read(self, number: int, row: str) -> None:
        text = plain_spaces(row).strip().lstrip("\ufeff")
        if text.startswith(_CATALOGUE_START):
            self._catalogue, self._in_catalogue, self._current = {}, True, None
        if text.startswith("&"):
            self._start(number, *map(str.strip, _HEADING.findall(text)[0]))
        elif self._in_catalogue:
            key, _, value = text.partition(":")
            self._catalogue[key] = value.strip()
            self._in_catalogue = text != _CATALOGUE_END
        elif not text or is_draft(text):
            self._open = None
        elif text.lower().startswith("@translation"):
            self._block_language = [*text.lower().split(), "en", "en"][2]
            self._side, self._column, self._open = "", "", None
        elif self._block_language:
            self._read_block(number, text)
        elif row[0].isspace() and self._open and text[0] not in "@$#" and not _NUMBERED.match(text):
            self._continue(text)
        else:
            self._read_text(number, text)

    def _start(self, number: int, id: str = "", label: str = "") -> Entry:
        self._current = Entry(number, id, label, self._catalogue)
        self.entries.append(self._current)
        self._catalogue, self._in_catalogue, self._open = {}, False, None
        self._side = self._column = self._block_language = ""
        self._last_line = None
        return self._current

    def _entry(self, number: int) -> Entry:
        """eBL's files have no heading."""
        return self._current or self._start(number)

    def _read_text(self, number: int, text: str) -> None:
        self._open = None
        if interlinear := _INTERLINEAR.match(text):
            self._read_interlinear(number, (interlinear[1] or "en").lower(), interlinear[2] or "", interlinear[3])
        elif text.startswith("#atf:") and "lang " in text:
            self._entry(number).dialect = text.partition("lang ")[2].strip()
        elif text.startswith(("#", ">>", "<<", "||", "//", "==", "=:")):
            self._open = str
        elif text.startswith("$") or (text.startswith("@") and self._read_tag(number, text)):
            self._entry(number).lines.append(Line(number, text))
        elif numbered := _NUMBERED.match(text):
            self._add_line(number, text, _PRIME.sub("'", numbered[1]))
            self._open = Line
        elif text.startswith("@"):
            pass
        elif self._current and is_transliteration(model_input(normalize_source(text))):
            self._add_line(number, text, "?")
        else:
            self.faults.append(Skipped(number, "not a line of ATF", text))

    def _add_line(self, row: int, text: str, number: str) -> None:
        entry = self._entry(row)
        self._last_line = Line(row, text, self._side, self._column, number)
        entry.lines.append(self._last_line)

    def _read_interlinear(self, number: int, language: str, last: str, text: str) -> None:
        entry = self._entry(number)
        if not (line := self._last_line):
            self.faults.append(Skipped(number, "a translation with no line above it", text.strip()))
        elif language != "ts":  # That is a transcription.
            entry.renderings.append(Rendering(line.row, language, text.strip(), last=last))
            self._open = Rendering

    def _read_tag(self, number: int, text: str) -> bool:
        """A misspelt tag is reported, and the lines after it are placed on the side that was meant."""
        name, rest = (part.strip(" \t?!*#'").lower() for part in _TAG.findall(text)[0])
        known = (*_SIDES, *_OBJECTS, *_DIVISIONS)
        meant = name if name in known else next(iter(get_close_matches(name, known, 1)), "")
        if meant in _SIDES:
            self._side, self._column = f"{meant} {rest}".strip(), ""
        elif meant == "column":
            self._column = rest
        if meant != name or not name:
            self.faults.append(Skipped(number, f"unknown tag {text}" + f" (taken as @{meant})" * bool(meant), text))
        return bool(name) and meant == name

    def _read_block(self, number: int, text: str) -> None:
        """ORACC's translation after the text: paragraphs that name their lines, or lines parallel to the text's."""
        renderings = self._entry(number).renderings
        if paragraph := _PARAGRAPH.match(text):
            label, words = (paragraph[1], paragraph[2]) if paragraph[1] else (paragraph[3], "")
            first, _, last = _DASH.sub("-", label).partition("-")
            first, last = first.strip() or "?", last.strip()  # With no label it would be taken for an interlinear one.
            renderings.append(Rendering(number, self._block_language, words.strip(), first, last))
            self._open = Rendering
        elif text.startswith(("$", "#")) or (text.startswith("@") and not re.match(r"@(?:\w+\{|[?\"])", text)):
            self._open = str if text.startswith(("@note", "#")) else None
            if text.startswith("@"):
                self._read_tag(number, text)
        elif self._open and not (self.rows[number - 1][0].isdigit() and _NUMBERED.match(text)):
            self._continue(text)
        elif numbered := _NUMBERED.match(text):
            label = f"{self._side[:1]} {self._column and f'col{self._column}'} {numbered[1]}"
            renderings.append(Rendering(number, self._block_language, numbered[2], label))
            self._open = Rendering
        elif renderings and not self.rows[number - 1][0].isspace():  # A second paragraph under one label.
            self._open = Rendering
            self._continue(text)

    def _continue(self, text: str) -> None:
        if self._current and self._open in (Line, Rendering):
            items: list[Any] = self._current.lines if self._open is Line else self._current.renderings
            last = self._continuations[-1] if self._continuations else None
            if last and last[0] is items and last[1] == len(items) - 1:
                last[2].append(text)
            elif items:
                self._continuations.append((items, len(items) - 1, [text]))
