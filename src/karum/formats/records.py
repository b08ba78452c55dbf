"""What readers give: texts as their editors wrote them, with their origins."""

from dataclasses import dataclass
from enum import StrEnum


class Author(StrEnum):
    SCHOLAR = "scholar"
    USER = "user"
    MACHINE = "machine"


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


@dataclass(frozen=True, slots=True)
class Edition:
    """What one file says of one tablet."""

    text_id: str
    label: str
    file: str
    passages: tuple[Passage, ...]
    author: Author = Author.SCHOLAR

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


@dataclass(frozen=True, slots=True)
class LexiconEntry:
    """A spelling and its reading. `kind` is `word`, `PN` (a person) or `GN` (a place)."""

    kind: str
    spelling: str
    reading: str
    lexeme: str = ""


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row that could not be used, kept with the reason."""

    line: int
    reason: str
    content: str
