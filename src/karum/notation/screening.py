"""Tell transliteration from other text, such as English prose or cuneiform signs."""

import re
from enum import Enum
from functools import lru_cache

from karum.notation.characters import GAP, strip_accents
from karum.notation.numbers import GLYPHS

_CONSONANT = "[bdghjklmnpqrstwyz]"
_SYLLABLE = re.compile(f"{_CONSONANT}?[aeiu]{{0,2}}{_CONSONANT}?[0-9]*")
_LOGOGRAM = re.compile(f"(?:{_CONSONANT}?[aeiu]{{1,2}}{_CONSONANT}?){{1,3}}[0-9]*", re.IGNORECASE)
_QUANTITY = re.compile(f"[0-9{GLYPHS}/,:+]*")
_NO_EVIDENCE = re.compile(rf"{GAP}|\{{[^{{}}]{{0,8}}\}}")


class Likeness(Enum):
    TRANSLITERATION = "transliteration"
    EITHER = "either"  # A number, a gap, or one plain syllable such as `a` or `is`.
    FOREIGN = "foreign"


@lru_cache(maxsize=1 << 16)
def likeness(word: str) -> Likeness:
    """Judge one word of model input."""
    bare = strip_accents(_NO_EVIDENCE.sub("", word))
    signs = [sign for sign in re.split(r"[-.+]", bare) if not _QUANTITY.fullmatch(sign)]
    wrong = sum(
        not (_LOGOGRAM.fullmatch(sign) if sign.isupper() and len(sign) > 1 else _SYLLABLE.fullmatch(sign.lower()))
        for sign in signs
    )
    # One odd sign among good ones is a misprint or a rare reading.
    if wrong and (2 * wrong > len(signs) or (2 * wrong == len(signs) and word.isascii())):
        return Likeness.FOREIGN
    marked = not word.isascii() or "-" in word or (bare.isupper() and len(bare) > 1)
    return Likeness.TRANSLITERATION if signs and marked else Likeness.EITHER


def foreign_excess(source: str) -> int:
    """How far foreign words outnumber those that can only be transliteration."""
    kinds = [likeness(word) for word in source.split()]
    return kinds.count(Likeness.FOREIGN) - kinds.count(Likeness.TRANSLITERATION)
