"""Score a pair first, and judge it by a recipe's thresholds afterwards."""

from dataclasses import dataclass

from karum.corpus.languages import english_odds
from karum.corpus.tablets import Pair
from karum.datasets.settings import DatasetSettings
from karum.notation import GAP
from karum.notation.amounts import number_agreement
from karum.notation.words import length_ratio


@dataclass(frozen=True, slots=True)
class Quality:
    length_ratio: float
    number_agreement: float
    gap_difference: int
    english: float
    confidence: float
    fit: float | None
    words: int


def quality_of(pair: Pair) -> Quality:
    source, target = pair.source, pair.target
    return Quality(
        round(length_ratio(source, target), 3),
        round(number_agreement(source, target), 3),
        abs(source.count(GAP) - target.count(GAP)),
        round(english_odds(target), 3),
        pair.confidence,
        pair.fit,
        max(len(source.split()), len(target.split()) // 2),
    )


def shortcoming(quality: Quality, limits: DatasetSettings) -> str:
    """The first threshold that is missed, if any."""
    faults = {
        "not English": quality.english < limits.min_english,
        "the lengths differ too much": not limits.min_length_ratio <= quality.length_ratio <= limits.max_length_ratio,
        "doubtful boundaries": quality.confidence < limits.min_confidence,
        "the words do not match": quality.fit is not None and quality.fit < limits.min_fit,
        "the numbers differ": quality.number_agreement < limits.min_number_agreement,
        "the gaps differ": quality.gap_difference > limits.max_gap_difference,
        "too long": quality.words > limits.max_words,
    }
    return next((fault for fault, found in faults.items() if found), "")


def is_usable(quality: Quality, limits: DatasetSettings) -> bool:
    """Even by a stage that is not filtered."""
    return quality.english >= limits.min_english and quality.words <= limits.max_words
