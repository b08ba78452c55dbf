"""Match a name's cuneiform spelling with its spelling in a translation, by sound."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist

from karum.notation.characters import GAP, strip_accents

_READINGS = {
    "DINGIR": "ili",
    "UTU": "šamaš",
    "IM": "adad",
    "IŠKUR": "adad",
    "DU10": "ṭab",
    "DUG": "ṭab",
    "SIPA": "rei",
    "GAL": "rabi",
    "SIG5": "damiq",
    "MAR.TU": "amurrum",
    "NIN.ŠUBUR": "ilabrat",
    "EN.ZU": "suen",
    "ZU": "suen",
    "LUGAL": "šarra",
    "MAN": "puzur",
    "ÌR": "warad",
}
_LOGOGRAM = re.compile(rf"\b(?:{'|'.join(map(re.escape, _READINGS))})\b")
_SILENT = re.compile(r"\{[^{}]*\}|'s$|[^a-z{]")
# The script does not tell voiced from voiceless stops, nor e from i.
_SOUND_CLASSES = str.maketrans("bdgqzeyjo", "ptkksiiiu")
_CAPITALISED = re.compile(
    r"""(?P<opening>(?:^|[.!?:;>"(] ?)["'(]*)?(?<![\w'ʾ-])"""
    r"(?P<name>[A-ZŠṢṬḪĀĒĪŪ](?:[^\W\d_]|[-'](?!s\b)(?=[^\W\d_])){2,})"
)
WHOLE_NAME = re.compile(r"(?<![\w>'ʾ-])[A-ZŠṢṬĀĒĪŪ](?:[^\W\d_]|[-'](?!s\b)(?=[^\W\d_])){2,}(?![\w<-])")
SPELLING = re.compile(r"(?<!\S)(\S+?)(?=(?:-ma)?(?!\S))")
_SAME_NAME = 0.78
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = re.compile("(?<!^)[aiu]")


@lru_cache(maxsize=1 << 17)
def sound(word: str) -> str:
    """What a word's spellings have in common: `a-šùr-DU10` and `Aššur-ṭāb` both give `asurtap`."""
    spelled = _LOGOGRAM.sub(lambda match: _READINGS[match[0]], word.replace(GAP, ""))
    return _DOUBLED.sub(r"\1", _SILENT.sub("", strip_accents(spelled).lower()).translate(_SOUND_CLASSES))


def names_in_english(text: str) -> list[str]:
    """Capitalised words, less those that may only be opening a sentence. `Aššur's` gives `Aššur`."""
    return [
        match["name"]
        for match in _CAPITALISED.finditer(text)
        if match["opening"] is None or not match["name"].isascii() or "-" in match["name"]
    ]


def name_likeness(names: Sequence[str], words: Sequence[str]) -> NDArray[np.float32]:
    """From 0 to 1 for each translated name and each source word: the mean likeness of sounds and of consonants."""
    return _likeness(cdist, names, words)


def spellings_of(names: Iterable[str], source: str) -> dict[str, list[str]]:
    """The whole words of the source that sound like each name, and like no other more, without any `-ma`."""
    names, spellings = list(dict.fromkeys(names)), [word for word in SPELLING.findall(source) if GAP not in word]
    matched: dict[str, list[str]] = {}
    if names and spellings:
        for spelling, column in zip(spellings, name_likeness(names, spellings).T, strict=True):
            if column.max() >= _SAME_NAME:
                matched.setdefault(names[column.argmax()], []).append(spelling)
    return matched


def likeness_of_each(names: Sequence[str], words: Sequence[str]) -> NDArray[np.float32]:
    """The same, for each name with the word at its own place."""
    return _likeness(cpdist, names, words)


def _likeness(compare: Callable[..., Any], names: Sequence[str], words: Sequence[str]) -> NDArray[np.float32]:
    sounds = [sound(name) for name in names], [sound(word.removesuffix("-ma")) or "?" for word in words]
    skeletons = (list(map(consonants, each)) for each in sounds)
    by_sound, by_consonants = (compare(*sides, scorer=Indel.normalized_similarity) for sides in (sounds, skeletons))
    return np.asarray((by_sound + by_consonants) / 2, dtype=np.float32)


@lru_cache(maxsize=1 << 17)
def consonants(sounds: str) -> str:
    return _VOWELS.sub("", sounds)
