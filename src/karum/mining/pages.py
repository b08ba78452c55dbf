"""A page as lines of words. Places are in points, from the top left."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from karum.notation.characters import SUPERSCRIPT_DIGITS

# A word's style. A MARK is a raised number; a GLUED one touches the word before it.
ITALIC, BOLD, MARK, GLUED = 1, 2, 4, 8
TO_RAISED = str.maketrans("0123456789-", SUPERSCRIPT_DIGITS + "⁻")


class Word(NamedTuple):
    """`sureness` is how sure OCR was of its least sure character."""

    text: str
    left: float
    right: float
    size: float
    style: int = 0
    sureness: float = 1


class Kind(StrEnum):
    TEXT = "text"
    BROKEN = "broken text"
    IMAGE = "image"
    BLANK = "blank"


class Role(StrEnum):
    """What became of a line: the part of a tablet that it was taken for, or why it was skipped."""

    HEADING = "heading"
    SOURCE = "transliteration"
    TRANSLATION = "translation"
    APPARATUS = "side mark or remark"
    RUNNING_HEAD = "running head or page number"
    FOOTNOTE = "footnote"
    DESCRIPTION = "before the transliteration"
    COMMENTARY = "note or commentary"
    OUTSIDE = "outside any tablet"
    GLOSSES = "glosses or transcription, not a translation"
    UNLABELLED = "no heading, and no sure translation"
    GARBLED = "garbled by its font"
    TOO_LONG = "too long for one tablet"


@dataclass(slots=True, eq=False)
class Line:
    """`y` is the baseline. In side-by-side columns, the translation is the words from number `split` on."""

    page: int
    y: float
    words: list[Word]
    column: int = 0
    role: Role = Role.OUTSIDE
    split: int = 0
    text: str = field(init=False)  # Without the marks.
    size: float = field(init=False)

    def __post_init__(self) -> None:
        body = [word for word in self.words if not word.style & MARK] or self.words
        self.text = " ".join([word.text for word in body])
        self.size = sorted([word.size for word in body])[len(body) // 2]

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def is_bold(self) -> bool:
        return 2 * len([word for word in self.words if word.style & BOLD]) > len(self.words)

    def shares_column(self, other: "Line") -> bool:
        return self.page == other.page and self.column == other.column


@dataclass(slots=True)
class Page:
    """A `plain` page is mere text, whose places are made up from its characters and line breaks."""

    number: int
    width: float
    height: float
    kind: Kind
    evidence: str
    lines: list[Line]
    plain: bool = False
    is_recognized: bool = False  # Its lines come from OCR.

    @property
    def is_unread(self) -> bool:
        return self.kind in (Kind.BROKEN, Kind.IMAGE) and not self.is_recognized

    @property
    def text(self) -> str:
        """Raised numbers stay raised, and a wide gap is a tab."""
        return "" if self.is_unread else "".join(f"{_as_printed(line.words)}\n" for line in self.lines)


def _as_printed(words: list[Word]) -> str:
    gaps = (
        "" if word.style & GLUED else "\t" if word.left - before.right > 1.5 * word.size else " "
        for before, word in pairwise(words)
    )
    texts = (word.text.translate(TO_RAISED) if word.style & MARK else word.text for word in words)
    return "".join(gap + text for gap, text in zip(["", *gaps], texts, strict=True))
