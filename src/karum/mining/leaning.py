"""How much words look like transliteration, or like prose."""

import re
from collections.abc import Sequence
from functools import lru_cache

from karum.mining.pages import ITALIC, MARK, Word
from karum.notation import normalize_source
from karum.notation.model_input import model_input
from karum.notation.screening import Likeness, likeness

SIDE = re.compile(
    r"\(?(?:(?i:obverse|reverse|edge|tranche|revers|face|avers|rand|obv|rev|vs|rs|lo\.?e|[lur]e?\.e|lo|le|[ulo]\.?rd?"
    r"|ö\.?y|a\.y|ay(?=\.)|[aüsy]\.k|tr(?=\.)|rv)[.:]*|[oreEKR]\.|Rd\.)\)?"
)
_LONG_VOWEL = re.compile("[āēīūâêîûĀĒĪŪ]")
_PUNCTUATED = re.compile(r"[a-zà-ſ)][,;:.][\"'”’]?$|^[\"“„«]")
_CAPITALISED = re.compile(r"[A-ZÀ-ÚŠṢṬḪ][a-zà-ſṣṭḫ]")


@lru_cache(maxsize=1 << 16)
def _lean(text: str) -> tuple[float, bool]:
    """From -1 for prose to 1 for transliteration; and whether it is a plain syllable, which could be either."""
    if len(text) > 100 or _LONG_VOWEL.search(text):
        return -1, False
    if text.isascii() and text.isalpha() and len(text) > 4 and not text.isupper():
        return -1, False
    kinds = set(map(likeness, model_input(normalize_source(text)).split()))
    prose_like = bool(_PUNCTUATED.search(text)) + bool(_CAPITALISED.match(text))
    if Likeness.FOREIGN in kinds:
        return -1, False
    if Likeness.TRANSLITERATION in kinds:
        return (1 if "-" in text or not text.islower() else 0.6) - 0.6 * prose_like, False
    return -0.4 * prose_like, text.isalpha() and text.islower() and text != "x"


def leaning(words: Sequence[Word], italic: bool = False) -> float:
    """Above 0 for transliteration, below for prose. `italic` says that this edition sets syllables so."""
    total, against, in_remark = 0.0, 0.0, False
    for word in words:
        if not word.style & MARK:
            value, is_plain = _lean(word.text)
            if is_plain and italic:
                value = 0.4 if word.style & ITALIC else -0.4
            in_remark = in_remark or word.text[0] == "("
            if value > 0:
                total += value
            else:
                against += value * (0.2 if in_remark else 1)
            in_remark = in_remark and ")" not in word.text
    # Prose quotes transliteration far more often than the other way round.
    return total + 1.5 * against


def leaning_of_text(text: str) -> float:
    """For words that have no place or style on a page."""
    return leaning([Word(each, 0, 0, 0) for each in text.split()])


def has_italic_syllables(words: Sequence[Word]) -> bool:
    styles = [word.style & ITALIC for word in words if word.text.islower() and _lean(word.text)[0] == 1]
    prose = [word.style & ITALIC for word in words if _lean(word.text)[0] == -1]
    return 2 * sum(styles) > len(styles) and 2 * sum(prose) <= len(prose)


def foreign_share(words: Sequence[str]) -> float:
    return sum(_lean(word)[0] == -1 for word in words) / max(1, len(words))
