"""One spelling for each sign of a transliterated word."""

import re
import unicodedata
from functools import lru_cache

from karum.notation.characters import GAP_MARK
from karum.notation.conventions import conventional_word

_ASCII_LETTERS = {"sz": "š", "s,": "ṣ", "t,": "ṭ", "ş": "ṣ", "ș": "ṣ", "ţ": "ṭ", "ț": "ṭ"}
_ASCII_LETTER = re.compile("|".join(_ASCII_LETTERS), re.IGNORECASE)
_UNREAD = re.compile(r"(?<![^\W_])(?:[xX]+|n|P?N)(?![^\W_])")
_UNREAD_DIGIT = re.compile(r"^([0-9]+)x+$")
_UNKNOWN_INDEX = re.compile(r"(?<=[A-ZŠṢṬÀ-Ú])x\b|ₓ")
_ACCENTED_INDEX = re.compile(r"(?<![^\W_])([bcdf-hj-np-tv-zšṣṭ]*)([aeiu])([a-zšṣṭ]*)([23])(?![^\W_])", re.IGNORECASE)
_ACCENTS = {"2": "\u0301", "3": "\u0300"}
_SEPARATORS = re.compile(r"[-.]{2,}")
_FLAGS = re.compile(r"[ʾʿʼʻˀˁ'`´\"|!?#*_<>‹›⟨⟩()^$\\]|(?<![0-9])[/,;:]|[/,;:](?![0-9])")
_MODIFIER = re.compile(r"(?<=[\w|])[@~][a-z]\b")  # A variant form of the sign.
_AFTER_DETERMINATIVE = re.compile(r"((?:^|[-}])\{[^{}]+\})[-+]")
_LIGATURE = re.compile(r"(?<=[^\W\d])\+(?=[^\W\d])")


@lru_cache(maxsize=1 << 17)
def spell_word(word: str) -> str:
    """The word's standard spelling. It may come out as two words, or none."""
    word = special_letters(_MODIFIER.sub("", word))
    word = _FLAGS.sub("", word).replace("×", ".").replace("}+", "}").replace("LÁ+", "LÁ ")
    word = _UNREAD_DIGIT.sub(r"\1 x", word)
    word = _UNREAD.sub(GAP_MARK, _UNKNOWN_INDEX.sub("", word))
    word = _ACCENTED_INDEX.sub(_accent, word)
    word = _SEPARATORS.sub(lambda match: match[0][0], word)
    # A dot before a digit is a decimal point.
    word = word.rstrip("-.") if word[1:2].isdigit() and word[0] == "." else word.strip("-.")
    word = _AFTER_DETERMINATIVE.sub(r"\1", word)
    return conventional_word(_LIGATURE.sub("-", word))


def special_letters(text: str) -> str:
    """ATF's `sz`, `s,` and `t,` as š, ṣ and ṭ."""
    return _ASCII_LETTER.sub(_special_letter, text)


def _special_letter(match: re.Match[str]) -> str:
    letter = _ASCII_LETTERS.get(match[0].lower(), match[0])
    return letter.upper() if match[0][0].isupper() else letter


def _accent(match: re.Match[str]) -> str:
    onset, vowel, rest, index = match.groups()
    return unicodedata.normalize("NFC", onset + vowel + _ACCENTS[index] + rest)
