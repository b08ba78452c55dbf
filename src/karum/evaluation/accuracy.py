"""Whether the numerals and names of the references reach the translations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from karum.evaluation.files import Item
from karum.notation import normalize_source, normalize_target
from karum.notation.characters import strip_accents
from karum.notation.names import names_in_english
from karum.notation.numbers import quantities


@dataclass(frozen=True, slots=True)
class Accuracy:
    right: int
    total: int

    def __str__(self) -> str:
        return f"{self.right / self.total:.1%} ({self.right:,} of {self.total:,})" if self.total else "none to find"


def numeral_accuracy(hypotheses: Sequence[str], references: Sequence[Item]) -> Accuracy:
    """By value. Where there is a source, only the numerals that it has too are expected."""
    right = total = 0
    for hypothesis, item in zip(hypotheses, references, strict=True):
        expected = Counter(quantities(normalize_target(item.translation)))
        if item.transliteration:
            expected &= Counter(quantities(normalize_source(item.transliteration)))
        right += (expected & Counter(quantities(normalize_target(hypothesis)))).total()
        total += expected.total()
    return Accuracy(right, total)


def name_accuracy(hypotheses: Sequence[str], references: Sequence[Item]) -> Accuracy:
    """Ignoring diacritics and case. A word that the references also write in lower case is not a name."""
    common = {word for item in references for word in re.findall(r"\w+", item.translation) if word.islower()}
    right = total = 0
    for hypothesis, item in zip(hypotheses, references, strict=True):
        names = (name for name in names_in_english(item.translation) if not (name.isascii() and name.lower() in common))
        expected = Counter(word for name in names for word in _bare_words(name))
        right += (expected & Counter(_bare_words(hypothesis))).total()
        total += expected.total()
    return Accuracy(right, total)


def _bare_words(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:-[a-z]+)*", re.sub(r"['’]s\b|['’ʾʼʿ]", "", strip_accents(text).lower()))
