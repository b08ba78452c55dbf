"""Find a run of words or signs in many texts, with or without diacritics."""

import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from typing import cast

import numpy as np

from karum.notation import GAP
from karum.notation.characters import strip_accents, unify_characters, write_gaps

_TERM = re.compile(rf"{GAP}|[^\W_ʾʿ]+|\n")
_QUERY_TERM = re.compile(rf"{GAP}|(?:[^\W_ʾʿ]|\*)+")
_INDEX = re.compile(r"(?<=[a-z])[0-9]+$")


@lru_cache(maxsize=1 << 17)
def _folded(term: str) -> str:
    return _INDEX.sub("", strip_accents(term.lower()).replace("ı", "i"))


def query_terms(query: str) -> list[str]:
    """Hyphens and dots part signs as spaces part words. `*` stands for any letters."""
    return _QUERY_TERM.findall(write_gaps(unify_characters(unicodedata.normalize("NFC", query))).lower())


class Concordance:
    """All texts as one array of their terms' numbers, with a 0 after each. A search is a few passes over it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        numbers = defaultdict(count(1).__next__, {"\n": 0})
        terms = chain.from_iterable(_TERM.findall(text.replace("\n", " ") + "\n") for text in texts)
        self._terms = np.fromiter(map(numbers.__getitem__, terms), dtype=np.int32)
        self._starts = np.append(0, np.flatnonzero(self._terms == 0) + 1)
        self._size = len(numbers)
        self._exact, self._loose = (defaultdict[str, list[int]](list) for _ in range(2))
        for term, number in islice(numbers.items(), 1, None):
            self._exact[term.lower()].append(number)
            self._loose[_folded(term)].append(number)

    def find(self, terms: Sequence[str], exact: bool) -> Sequence[int]:
        """The place of each hit, in order."""
        places = np.zeros(0, dtype=np.intp)
        for step, term in enumerate(terms):
            wanted = np.zeros(self._size, dtype=bool)
            wanted[list(self._numbers(term, exact))] = True
            places = places[wanted[self._terms[places + step]]] if step else np.flatnonzero(wanted[self._terms])
            if not len(places):
                break
        return cast(Sequence[int], places)

    def _numbers(self, term: str, exact: bool) -> Iterable[int]:
        known, term = (self._exact, term) if exact else (self._loose, _folded(term))
        return chain.from_iterable(
            known.get(each, ()) for each in (fnmatch.filter(known, term) if "*" in term else [term])
        )

    def texts_at(self, places: Sequence[int]) -> list[int]:
        """The indices of the texts that have these hits."""
        return list(np.unique(np.searchsorted(self._starts, places, side="right") - 1))

    def locate(self, place: int, length: int) -> tuple[int, int, int]:
        """The index of a hit's text, and where in that text it starts and ends."""
        index = int(np.searchsorted(self._starts, place, side="right")) - 1
        first = place - int(self._starts[index])
        found = list(islice(_TERM.finditer(self._texts[index].replace("\n", " ")), first, first + length))
        return index, found[0].start(), found[-1].end()
