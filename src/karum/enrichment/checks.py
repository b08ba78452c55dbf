"""What a machine's English must pass, whoever made it."""

import re

from karum.corpus.languages import ENGLISH, detect_language
from karum.corpus.tablets import Pair
from karum.enrichment.numerals import lost_numbers
from karum.notation import GAP, normalize_target
from karum.notation.amounts import number_warnings
from karum.notation.numbers import fold_compounds
from karum.notation.screening import Likeness, likeness
from karum.notation.words import length_ratio

_REFUSAL = re.compile(
    r"\b(?:I(?:'m| am) sorry|I apologi[sz]e|as an AI|language model"
    r"|(?:can't|cannot|unable to) (?:translate|assist|provide))",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]+")


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text.replace(GAP, "")))


def label_fault(pair: Pair, english: str) -> str:
    """What is wrong with a translation of the pair's transliteration, if anything."""
    target = normalize_target(english)
    numbers = number_warnings(fold_compounds(pair.source), target)
    return _fault(pair.source, target, 2.5) or (f"the numbers differ: {numbers[0]}" if numbers else "")


def version_fault(pair: Pair, english: str) -> str:
    """What is wrong with an English version of the pair's foreign translation, if anything."""
    target = normalize_target(english)
    if fault := _fault(pair.target, target, 1.8):
        return fault
    if numbers := lost_numbers(pair.target, pair.language, target):
        return f"the numbers differ: {numbers[0]}"
    return f"a gap is lost: keep each {GAP}" * (GAP in pair.target and GAP not in target)


def _fault(original: str, target: str, most: float) -> str:
    if not has_words(target):
        return "no translation: it has no words"
    if _REFUSAL.search(target):
        return "refused: it is no translation"
    ours, theirs = (
        {word for word in _WORD.findall(text.replace(GAP, "")) if word.islower()} for text in (target, original)
    )
    signs = sum(
        "-" in word and word.islower() and likeness(word) == Likeness.TRANSLITERATION for word in target.split()
    )
    is_copy = (bool(ours) and len(ours & theirs) > 0.7 * len(ours) > 1) or (bool(theirs) and target == original)
    if is_copy or 2 * signs > len(target.split()) or detect_language(target, ENGLISH) != ENGLISH:
        return "not English: translate it"
    return "the lengths differ too much: translate all of it, and no more" * (
        not 1 / most < length_ratio(original, target) < most
    )
