"""Where the editions of one tablet disagree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from rapidfuzz.fuzz import partial_ratio, token_sort_ratio

from karum.corpus.languages import ENGLISH
from karum.corpus.repairs import DENIAL, SAME_TEXT, same_text
from karum.corpus.tablets import Reading, origin_of
from karum.formats.records import Author
from karum.notation.amounts import number_warnings
from karum.notation.numbers import fold_compounds

_ALIKE = 70  # Percent likeness of two sources that differ as editions do, and of two translations.
_IN_ENGLISH = {"GÚ": "talent", "GÍN": "shekel", "ŠE": "grain", "LÁ": "less"}
_LOGOGRAM = re.compile(rf"\b(?:{'|'.join(_IN_ENGLISH)})\b")


@dataclass(frozen=True, slots=True)
class Conflict:
    text_id: str
    label: str
    kind: str
    origins: tuple[str, str]
    texts: tuple[str, str]

    def __str__(self) -> str:
        sides = (
            f'{origin} has "{text[:80]}{"…" * (len(text) > 80)}"'
            for origin, text in zip(self.origins, self.texts, strict=True)
        )
        return f"{self.label or self.text_id}: conflict: {self.kind}: {', and '.join(sides)}"


def conflicts(tablet: Sequence[Reading]) -> Iterator[Conflict]:
    """Nothing is resolved: both editions stay. A machine's versions are meant to differ, and are left out."""
    editions = [each for each in tablet if not each.better and each.edition.author != Author.MACHINE]
    for first, second in combinations((each for each in editions if each.edition.transliteration), 2):
        if found := _disagreement(first, second):
            origins = origin_of(first.edition), origin_of(second.edition)
            yield Conflict(first.text_id, first.label, found[0], origins, found[1])


def _disagreement(first: Reading, second: Reading) -> tuple[str, tuple[str, str]] | None:
    sources = first.source.normal_source(), second.source.normal_source()
    shorter, longer = sorted(sources, key=len)
    if len(shorter) < 0.7 * len(longer) and partial_ratio(shorter, longer) >= SAME_TEXT:
        return None  # An excerpt.
    if not same_text(*sources):
        if token_sort_ratio(*sources) < _ALIKE:
            return "the sources differ widely", sources
        if _differ_in_a_number(*sources):
            return "the sources differ in a number", sources
    ours, theirs = first.edition, second.edition
    if not (ours.translation and theirs.translation) or ours.language != theirs.language:
        return None
    targets = ours.normal_target(ours.translation), theirs.normal_target(theirs.translation)
    if ours.language == ENGLISH and len(DENIAL.findall(targets[0])) != len(DENIAL.findall(targets[1])):
        return "the translations differ in a negation", targets
    if number_warnings(*targets) and number_warnings(*reversed(targets)):
        return "the translations differ in a number", targets
    return ("the translations differ in wording", targets) if targets[0] != targets[1] else None


def _differ_in_a_number(first: str, second: str) -> bool:
    """Numbers are compared between a source and its English, so the second's weights are put into English."""
    english = _LOGOGRAM.sub(lambda match: _IN_ENGLISH[match[0]], fold_compounds(second))
    return bool(number_warnings(fold_compounds(first), english))
