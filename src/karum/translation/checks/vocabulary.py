"""What the checks know of words and names. It holds only hashes, so it can ship where the texts can't."""

import re
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from karum.formats.arrays import opened_arrays
from karum.formats.files import StrPath, replacing
from karum.notation.characters import strip_accents
from karum.notation.names import sound

_FORMAT = 1
_SHIPPED = Path(__file__).parents[2] / "models" / "checks" / "vocabulary.npz"
_UNSPOKEN = re.compile(r"[0-9]|\{[^}]*\}|-ma$")
_CASE = re.compile(r"[aiu](?=m?$)")
_ENDING = re.compile(r"(?<=...)(?:[aiu]m?)$")


@lru_cache(maxsize=1 << 17)
def spelling_key(word: str) -> int:
    """Editors choose among signs of one sound, so indices and accents don't count. Nor does a longer word's case."""
    bare = _UNSPOKEN.sub("", strip_accents(word))
    return crc32((_CASE.sub("", bare) if bare.count("-") > 1 else bare).encode())


@lru_cache(maxsize=1 << 17)
def stem(name: str) -> str:
    """A name's sound without its case ending, from either side."""
    return _ENDING.sub("", sound(name.removesuffix("-ma") if name.count("-") > 1 else name))


def english_key(word: str) -> int:
    return crc32(word.lower().encode())


def reading_key(word_stem: str, name_stem: str) -> int:
    return crc32(f"{word_stem} {name_stem}".encode())


@dataclass(frozen=True, slots=True)
class Vocabulary:
    spellings: frozenset[int]
    names: frozenset[int]  # The spellings that are nearly always a name.
    readings: frozenset[int]  # A word and a name that stands for it, though they sound unlike.
    ordinary: frozenset[int]  # English words that are no name, even with a capital.

    def save(self, path: Path) -> None:
        arrays = {each.name: np.array(sorted(getattr(self, each.name)), np.uint32) for each in fields(self)}
        with replacing(path) as draft, draft.open("wb") as stream:
            np.savez(stream, allow_pickle=False, format=_FORMAT, **arrays)


@cache
def shipped_vocabulary() -> Vocabulary:
    return load_vocabulary(_SHIPPED)


def load_vocabulary(path: StrPath) -> Vocabulary:
    with opened_arrays(path, _FORMAT, "a vocabulary from this version's `karum check --learn`") as arrays:
        return Vocabulary(*(frozenset(arrays[each.name].tolist()) for each in fields(Vocabulary)))
