"""What the translator gives back."""

from dataclasses import dataclass

from karum.formats.records import Author
from karum.notation import GAP
from karum.translation.checks.findings import Finding, Kind


@dataclass(frozen=True, slots=True)
class Sentence:
    """`source` is as the user wrote it, and `normal` is that normalised. `others` are the model's other readings.

    `confidence` is the score that the draft may expect, from 0 to 1. `likelihood` is the model's own part in that.
    """

    source: str
    translation: str
    confidence: float
    findings: tuple[Finding, ...] = ()
    normal: str = ""
    others: tuple[str, ...] = ()
    likelihood: float = 1.0
    author: Author = Author.MACHINE

    @property
    def is_unread(self) -> bool:
        """Whether it is a heading, a remark or the like, which no model was given."""
        return self.normal == GAP and any(each.kind == Kind.UNREAD for each in self.findings)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(each.message for each in self.findings)


@dataclass(frozen=True, slots=True)
class Draft:
    """A machine translation of one text. In the workbench, some of its sentences may be the user's."""

    sentences: tuple[Sentence, ...]

    @property
    def translation(self) -> str:
        return " ".join(sentence.translation for sentence in self.sentences)

    @property
    def confidence(self) -> float:
        """A text is as sure as its least sure sentence."""
        return min((sentence.confidence for sentence in self.sentences), default=1.0)
