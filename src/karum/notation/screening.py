"""Tell transliteration from other text, such as English prose or cuneiform signs."""

import re
from enum import Enum
from functools import lru_cache

from karum.notation.characters import GAP, strip_accents
from karum.notation.numbers import GLYPHS

_CONSONANT = "[bdghjklmnpqrstwyz]"
_SYLLABLE = re.compile(f"{_CONSONANT}?[aeiu]{{0,2}}{_CONSONANT}?[0-9]*")
_LOGOGRAM = re.compile(f"(?:{_CONSONANT}?[aeiu]{{1,2}}{_CONSONANT}?){{1,3}}[0-9]*", re.IGNORECASE)
# Other capitals without an accent, a dot or an index could be English, or the name of a publication.
_PLAIN_LOGOGRAMS = frozenset(
    [
        "IGI",
        "DUMU",
        "URUDU",
        "KI",
        "GAL",
        "DAM",
        "DINGIR",
        "UDU",
        "NINDA",
        "DUB",
        "DUG",
        "TUR",
        "SAG",
        "ITU",
        "GIG",
        "DIRI",
        "ILLAT",
        "LUGAL",
        "SIPA",
        "UTU",
        "SAL",
        "MU",
    ]
)
_QUANTITY = re.compile(f"[0-9{GLYPHS}/,:;+]*")
_LABEL = re.compile(r"[A-Z]{2,5}(?: [0-9IVX]+[a-z]?)+")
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
    if len(signs) == 1 and len(bare) == 2 and bare.isalpha() and not set(bare.lower()) & set("aeiu"):
        return Likeness.FOREIGN  # Such as the `Kt` of a label. Within a word, it is a damaged sign.
    marked = not word.isascii() or "-" in word or bare in _PLAIN_LOGOGRAMS or (bare.isupper() and not bare.isalpha())
    return Likeness.TRANSLITERATION if signs and marked else Likeness.EITHER


def foreign_excess(source: str) -> int:
    """How far foreign words outnumber those that can only be transliteration."""
    kinds = [likeness(word) for word in source.split()]
    return kinds.count(Likeness.FOREIGN) - kinds.count(Likeness.TRANSLITERATION)


def is_transliteration(source: str) -> bool:
    kinds = [likeness(word) for word in source.split()]
    if Likeness.TRANSLITERATION in kinds:
        return foreign_excess(source) < (0 if source.isascii() else 1)
    # With no telling word, a text passes only if it is damaged, or all numbers: "I am a man" is four good signs.
    return bool(kinds) and Likeness.FOREIGN not in kinds and (GAP in source or not any(map(str.isalpha, source)))


def is_heading(source: str) -> bool:
    """Whether a line among a tablet's lines is prose, or a label such as `BIN 4 12`."""
    excess = foreign_excess(source)
    return excess > 0 or (excess == 0 and _LABEL.fullmatch(source) is not None)
