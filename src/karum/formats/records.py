"""What readers give: texts as their editors wrote them, with their origins."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from karum.notation import Rules, normalize_source, normalize_target
from karum.notation.lost_words import restore_lost_words
from karum.notation.rules import NO_RULES

OLD_ASSYRIAN = "Old Assyrian"
OARE_ID, CDLI_ID = CATALOGUES = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"), re.compile(r"P[0-9]{6}")
MADE_UP_ID = re.compile(r"[0-9a-f]{12}")


class Author(StrEnum):
    SCHOLAR = "scholar"
    USER = "user"
    MACHINE = "machine"


class Made(StrEnum):
    """What a model made of an edition."""

    NOTHING = ""
    EXTRACTION = "extraction"  # It found a scholar's text on the page.
    VERSION = "version"  # It brought a scholar's translation into English.
    LABEL = "label"  # It translated the tablet.


@dataclass(frozen=True, slots=True)
class Passage:
    """One row of a file: a whole tablet, or one of its sentences."""

    line: int
    transliteration: str = ""
    translation: str = ""
    language: str = ""
    # A sentence with no transliteration of its own may name its first word, and that word's number (from 1).
    anchor_word: str = ""
    anchor_number: int = 0
    place: str = ""  # The side and line numbers, where the file gives them.


class Box(NamedTuple):
    """A part of a page, in points from its top left. `document` is the publication, if the file holds many."""

    page: int
    left: float
    top: float
    right: float
    bottom: float
    document: str = ""

    def meets(self, other: "Box") -> bool:
        """Whether either has the other's middle."""
        return (self.page, self.document) == (other.page, other.document) and any(
            first.left <= (second.left + second.right) / 2 <= first.right
            and first.top <= (second.top + second.bottom) / 2 <= first.bottom
            for first, second in ((self, other), (other, self))
        )


@dataclass(frozen=True, slots=True)
class Edition:
    """What one file says of one tablet. A reader leaves `period` empty if the file does not state it."""

    text_id: str
    label: str
    file: str
    passages: tuple[Passage, ...]
    author: Author = Author.SCHOLAR
    period: str = ""
    aliases: tuple[str, ...] = ()
    rules: Rules = NO_RULES
    # Of a mined edition, whose passages have pages for lines.
    boxes: tuple[Box, ...] = ()
    confidence: float | None = None
    made: Made = Made.NOTHING
    model: str = ""
    parent: int = 0  # The key of the edition that `enrich` made it from.

    @property
    def is_anchored(self) -> bool:
        """Whether its passages are pieces of one text's translation, and not each a pair."""
        later = self.passages[1:]
        return not self.transliteration or bool(
            self.boxes and later and not any(each.transliteration for each in later)
        )

    @property
    def transliteration(self) -> str:
        return "\n".join(passage.transliteration for passage in self.passages if passage.transliteration)

    @property
    def translation(self) -> str:
        return "\n".join(passage.translation for passage in self.passages if passage.translation)

    @property
    def language(self) -> str:
        """The language of most of the translation."""
        languages = [passage.language for passage in self.passages if passage.translation]
        return max(languages, key=languages.count, default="")

    def normal_source(self, text: str | None = None) -> str:
        """This edition's transliteration, or a part of it, normalised with its own rules."""
        if text is None:
            return " ".join(filter(None, (self.normal_source(each.transliteration) for each in self.passages)))
        return normalize_source(self.rules.source(text))

    def normal_target(self, text: str, source: str = "") -> str:
        """A part of its translation, normalised, with any lost word that `source` shows."""
        return normalize_target(restore_lost_words(source, self.rules.target(text)))


@dataclass(frozen=True, slots=True)
class LexiconEntry:
    """A spelling and its reading. `kind` is `word`, `PN` (a person) or `GN` (a place)."""

    kind: str
    spelling: str
    reading: str
    lexeme: str = ""


@dataclass(frozen=True, slots=True)
class Definition:
    """`lexeme` ends in its homonym's number, as in `kaspu I`."""

    lexeme: str
    definition: str
    derived_from: str = ""


class ParsedWord(NamedTuple):
    """A word as OARE analyses it. `number` is its place on the tablet, from 1."""

    number: int
    spelling: str
    line: str = ""
    lemma: str = ""
    form: str = ""
    sense: str = ""
    part_of_speech: str = ""
    parse: str = ""


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row that could not be used, kept with the reason."""

    line: int
    reason: str
    content: str


Record = Edition | LexiconEntry | Definition | Skipped


def id_from_text(text: str) -> str:
    """A name for a text that has none, which a second import finds again."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]
