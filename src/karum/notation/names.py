"""Match a name's cuneiform spelling with its spelling in a translation, by sound."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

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
_SILENT = re.compile(r"\{[^}]*\}|'s$|[^a-z{]")
# The script does not tell voiced from voiceless stops, nor e from i.
_SOUND_CLASSES = str.maketrans("bdgqzeyjo", "ptkksiiiu")
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = re.compile("(?<!^)[aiu]")


@lru_cache(maxsize=1 << 17)
def sound(word: str) -> str:
    """What a word's spellings have in common: `a-šùr-DU10` and `Aššur-ṭāb` both give `asurtap`."""
    spelled = _LOGOGRAM.sub(lambda match: _READINGS[match[0]], word.replace(GAP, ""))
    return _DOUBLED.sub(r"\1", _SILENT.sub("", strip_accents(spelled).lower()).translate(_SOUND_CLASSES))


def name_likeness(names: Sequence[str], words: Sequence[str]) -> NDArray[np.float32]:
    """From 0 to 1 for each translated name and each source word: the mean likeness of sounds and of consonants."""
    name_sounds = [sound(name) for name in names]
    word_sounds = [sound(word.removesuffix("-ma")) or "?" for word in words]
    consonants = [[_VOWELS.sub("", each) for each in sounds] for sounds in (name_sounds, word_sounds)]
    by_sound = cdist(name_sounds, word_sounds, scorer=Indel.normalized_similarity)
    by_consonants = cdist(consonants[0], consonants[1], scorer=Indel.normalized_similarity)
    return np.asarray((by_sound + by_consonants) / 2, dtype=np.float32)
