"""A tablet as its editions together give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import ratio, token_set_ratio, token_sort_ratio

from karum.formats.records import Edition
from karum.notation import normalize_source
from karum.notation.numbers import quantities

REPEATED = "another edition has the same translation"
_OPENING = 100  # Characters.
_SAME_TEXT = 85  # Percent likeness at which two transliterations are copies of one text.


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence and its translation, as written. Words that have no counterpart stand alone, with a rejection."""

    transliteration: str
    translation: str
    language: str
    method: str
    confidence: float
    rejection: str = ""


@dataclass(frozen=True, slots=True)
class Reading:
    """An edition with the best copy of its text, which may come from another edition."""

    key: int
    label: str
    edition: Edition
    source: Edition

    @property
    def restored(self) -> bool:
        return self.source is not self.edition and bool(self.edition.transliteration)

    def excerpts(self, other: "Reading") -> bool:
        """Whether this is the Sentences file's version of a translation that `other` has with its own source."""
        ours, theirs = self.edition, other.edition
        same_kind = (ours.language, ours.author) == (theirs.language, theirs.author)
        return same_kind and bool(theirs.transliteration) and not ours.transliteration

    @property
    def origin(self) -> str:
        editions = [self.edition] if self.source is self.edition else [self.edition, self.source]
        return "; ".join(f"{PurePath(edition.file).name}:{edition.passages[0].line}" for edition in editions)


def readings(editions: Mapping[int, Edition]) -> list[Reading]:
    """The readings of one tablet: each translated edition, and each other text that these do not already hold."""
    label = next((edition.label for edition in editions.values() if edition.label), "")
    copies = [edition for edition in editions.values() if edition.transliteration]
    # An edition of the text alone is preferred: it is not cut to fit a translation.
    copies.sort(key=lambda edition: (bool(edition.translation), -len(edition.transliteration)))
    found = [
        Reading(key, edition.label or label, edition, _fullest_copy(edition, copies))
        for key, edition in editions.items()
        if edition.translation and copies
    ]
    for key, edition in editions.items():
        if edition.transliteration and not edition.translation:
            held = any(each.source is edition or _holds(each.source, edition) for each in found)
            if not held:
                found.append(Reading(key, edition.label or label, edition, edition))
    return found


def revises(new: Edition, old: Edition) -> bool:
    """Whether a later edition from one file is the earlier one corrected, and not another text under its name."""
    if old.translation and not new.translation:
        return False
    sides = (old.transliteration, new.transliteration), (old.translation, new.translation)
    return any(first and second and token_set_ratio(first, second) >= _SAME_TEXT for first, second in sides)


def _same_text(part: str, whole: str) -> bool:
    return ratio(part, whole, score_cutoff=_SAME_TEXT) > 0


def _keeps_numbers(part: str, whole: str) -> bool:
    """Whether `whole` has the numbers of `part`, in order. Copies of a long text may differ in one of five."""
    numbers = quantities(part.rpartition(" ")[0])  # The last word may have been cut in two.
    return LCSseq.similarity(numbers, quantities(whole)) >= len(numbers) - len(numbers) // 5


def _holds(translated: Edition, bare: Edition) -> bool:
    whole, part = normalize_source(translated.transliteration), normalize_source(bare.transliteration)
    return token_sort_ratio(part, whole) >= _SAME_TEXT and _keeps_numbers(part, whole)


def _fullest_copy(edition: Edition, copies: Sequence[Edition]) -> Edition:
    if not edition.transliteration:
        return copies[0]
    if len(edition.passages) > 1 or len(copies) == 1:
        return edition
    own = normalize_source(edition.transliteration)
    for copy in copies:
        if copy is not edition and _continues(normalize_source(copy.transliteration), own):
            return copy
    return edition


def _continues(whole: str, start: str) -> bool:
    """Whether `start` is `whole` cut short, allowing for small differences between copies."""
    if len(whole) <= len(start):
        return False
    if whole.startswith(start):
        return True
    if not (_same_text(start[:_OPENING], whole[: min(len(start), _OPENING)]) and _keeps_numbers(start, whole)):
        return False
    if _same_text(start, whole[: len(start)]) and ratio(start[-20:], whole[-20:]) < 70:
        return True
    # Some copies also skip lines on the way.
    return len(whole) > 1.2 * len(start) and LCSseq.similarity(start.split(), whole.split()) > 0.6 * len(start.split())
