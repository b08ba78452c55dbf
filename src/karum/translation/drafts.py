"""What the translator gives back."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sentence:
    """`source` is as the user wrote it. `confidence`, from 0 to 1, ranks drafts; it is not a probability."""

    source: str
    translation: str
    confidence: float
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Draft:
    """A machine translation of one text."""

    sentences: tuple[Sentence, ...]

    @property
    def translation(self) -> str:
        return " ".join(sentence.translation for sentence in self.sentences)

    @property
    def confidence(self) -> float:
        """A text is as sure as its least sure sentence."""
        return min((sentence.confidence for sentence in self.sentences), default=1.0)
