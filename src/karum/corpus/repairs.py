"""Tell whether one copy of a text is another made whole."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.fuzz import ratio, token_sort_ratio

from karum.corpus.unmatched import unmatched
from karum.notation import GAP
from karum.notation.negations import ENGLISH_NEGATION, SOURCE_NEGATION
from karum.notation.numbers import quantities
from karum.notation.words import is_numeral

SAME_TEXT = 85  # Percent likeness at which two transliterations are copies of one text.
# Unlike a translation and its source, two translations can be held to "without" as well.
DENIAL = re.compile(rf"{ENGLISH_NEGATION.pattern}|\bwithout\b", re.IGNORECASE)
_OPENING = 100  # Characters.
_PUNCTUATION = '.,;:!?"()'


def same_text(first: str, second: str) -> bool:
    """Whether two normalised sources are one text, allowing for damage and for editors' differences."""
    shorter, longer = sorted((first, second), key=len)
    alike = first == second or token_sort_ratio(shorter, longer) >= SAME_TEXT
    return (
        (alike and keeps_numbers(shorter, longer))
        or continues(longer, shorter)
        or mends(first, second)
        or mends(second, first)
    )


def keeps_numbers(part: str, whole: str) -> bool:
    """Whether `whole` has the numbers of `part`, in order. Copies of a long text may differ in one of five."""
    numbers = quantities(part.rpartition(" ")[0])  # The last word may have been cut in two.
    return LCSseq.similarity(numbers, quantities(whole)) >= len(numbers) - len(numbers) // 5


def continues(whole: str, start: str) -> bool:
    """Whether the source `start` is `whole` cut short, allowing for small differences between copies."""
    if len(whole) <= len(start):
        return False
    if whole.startswith(start):
        return True
    if ratio(start[:_OPENING], whole[: min(len(start), _OPENING)]) < SAME_TEXT or not keeps_numbers(start, whole):
        return False
    if ratio(start, whole[: len(start)]) >= SAME_TEXT and ratio(start[-20:], whole[-20:]) < 70:
        return True
    # Some copies also skip lines on the way.
    return len(whole) > 1.2 * len(start) and LCSseq.similarity(start.split(), whole.split()) > 0.6 * len(start.split())


def mends(better: str, damaged: str) -> bool:
    """Whether `better` has words where `damaged` has gaps, and says the same elsewhere."""
    return better.count(GAP) < damaged.count(GAP) and _only_adds(better, damaged, 10)


def completes(better: str, translation: str) -> bool:
    """Whether a translation is `better` with gaps in it, or cut short."""
    return better.count(GAP) <= translation.count(GAP) + 1 + len(better) // 200 and _only_adds(better, translation, 20)


def _only_adds(better: str, worse: str, words_for_each_slip: int) -> bool:
    """Whether all that is new stands at a gap or at the end. A slip elsewhere may not touch a number or a negation."""
    ours, theirs = ([word.strip(_PUNCTUATION) for word in text.split()] for text in (worse, better))
    # With its gaps unmatched, each stretch that differs holds the gap that explains it.
    blocks = Indel.editops(ours, [word * (GAP not in word) for word in theirs]).as_matching_blocks()
    slips = gained = 0
    for own, other in unmatched(blocks):
        old, new = ours[own], theirs[other]
        whole_old, whole_new = _whole(old), _whole(new)
        if len(whole_old) < len(old) or (own.stop == len(ours) and _is_cut(old, new)):
            gained += len(whole_new)
            slips += max(0, len(whole_old) - 1) + (bool(old) and not new)
        elif any(map(_is_weighty, old + new)):
            return False
        else:
            slips += max(len(old), len(new))
    agreeing = sum(block.size for block in blocks)
    return gained > 2 * slips and agreeing > 1 and slips <= agreeing // words_for_each_slip


def _whole(words: Sequence[str]) -> list[str]:
    return [word for word in words if GAP not in word]


def _is_cut(old: Sequence[str], new: Sequence[str]) -> bool:
    """At the end of both: whether the old stops before the new, or in its first word."""
    return not old or (len(old) == 1 and bool(new) and new[0].startswith(old[0]) and not _is_weighty(old[0]))


def _is_weighty(word: str) -> bool:
    return bool(word) and bool(is_numeral(word) or DENIAL.search(word) or SOURCE_NEGATION.match(word))
