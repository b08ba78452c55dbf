"""What the forms of one word have in common, as a hash. The shipped statistics depend on these rules."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np

from karum.alignment.counts import Keys
from karum.notation import GAP
from karum.notation.names import sound
from karum.notation.words import is_numeral

_LOGOGRAM = re.compile(r"[A-ZŠÀ-Ú][^-]*")
_AFFIX = re.compile(r"^[tnl][aiu]|(?:[aiu]m|nim?|k[au]m?|kunu(?:ti)?|sunu(?:ti)?|s[ua]m?)$")


def _hash(stem: str) -> int:
    return crc32(stem.encode()) or 1


def _spoken(word: str) -> str:
    return sound(word.removesuffix("-ma") if word.count("-") > 1 else word)


@lru_cache(maxsize=1 << 17)
def source_stem(word: str) -> int:
    if is_numeral(word) or word == GAP:
        return _hash(word)
    logogram = _LOGOGRAM.match(word)
    return _hash(logogram[0] if logogram else _spoken(word)[:6])


@lru_cache(maxsize=1 << 17)
def source_root(word: str) -> int:
    """Roughly the three consonants of the root, which tell of a verb's rare forms what its common ones have taught."""
    if is_numeral(word) or word == GAP or _LOGOGRAM.match(word):
        return _hash("√" + ("0" if is_numeral(word) else word.partition("-")[0]))
    spoken = _spoken(word)
    return _hash("√" + (spoken if len(spoken) <= 4 else re.sub("[aiu]", "", _AFFIX.sub("", spoken))[:3]))


@lru_cache(maxsize=1 << 17)
def target_stem(word: str) -> int:
    return _hash(word.lower().removesuffix("'s").removesuffix("s")[:6])


def stems(stem: Callable[[str], int], words: Iterable[str]) -> Keys:
    return np.fromiter(map(stem, words), dtype=np.uint64)
