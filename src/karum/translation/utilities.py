"""How good each candidate of a pool is: by how far the others bear it out, and how far it agrees with the source."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from karum.errors import InputError
from karum.evaluation.pairwise import Pool
from karum.notation import GAP
from karum.notation.amounts import in_source_units, number_warnings
from karum.notation.names import name_likeness, names_in_english
from karum.notation.numbers import fold_compounds, quantities

Values = NDArray[np.float64]
FIGURES, LIKELIHOOD, STYLE = "figures", "likelihood", "style"
_SAME_NAME = 0.7
_WEIGHT = r"[0-9]*\.?[0-9]+"
_TERM = re.compile(rf"(?:({_WEIGHT}) ?\*? ?)?(chrf\+\+|[a-z]+)(?: ?[=:] ?({_WEIGHT}))? ?(?:[+,] ?(?=\S)|$)")


def _numbers(source: str, texts: Sequence[str]) -> Values:
    """Halved by the first number that is dropped or invented, a third with the second, and so on."""
    source = fold_compounds(source)
    return np.array([1 / (1 + len(number_warnings(source, text))) for text in texts])


def _figures(source: str, texts: Sequence[str]) -> Values:
    """The same, for the source's numerals that a reader won't find in figures. A converted weight can be put back."""
    if not (numerals := Counter(quantities(source := fold_compounds(source)))):
        return np.ones(len(texts))
    found = (Counter(quantities(in_source_units(source, text))) for text in texts)
    return np.array([1 / (1 + (numerals - each).total()) for each in found])


def _gaps(source: str, texts: Sequence[str]) -> Values:
    return np.array([1 / (1 + abs(source.count(GAP) - text.count(GAP))) for text in texts])


def _names(source: str, texts: Sequence[str]) -> Values:
    """The same, for names that sound like no word of the source, and for missing ones that other candidates found."""
    named = [set(names_in_english(text)) for text in texts]
    names, words = sorted(set().union(*named)), source.split()
    if not (names and words):
        return np.ones(len(texts))
    hits = name_likeness(names, words) >= _SAME_NAME
    used = np.array([[name in each for name in names] for each in named])
    invented, missed = (used & ~hits.any(axis=1)).sum(axis=1), (hits.any(axis=0) & ~(used @ hits)).sum(axis=1)
    return np.asarray(1 / (1 + invented + missed))


_CONSENSUS: dict[str, Callable[[Pool], Values]] = {
    "chrf++": attrgetter("chrf_plus"),
    **{name: attrgetter(name) for name in ("chrf", "bleu", "score", "jaccard")},
}
_AGREEMENT = {"numbers": _numbers, FIGURES: _figures, "names": _names, "gaps": _gaps}
NAMES = (*_CONSENSUS, *_AGREEMENT, LIKELIHOOD, STYLE)


@dataclass(frozen=True, slots=True)
class Utility:
    """A weighted sum of measures that each run from 0 to 1."""

    weights: Mapping[str, float]

    @classmethod
    def parse(cls, text: str) -> Self:
        """One name, or a mix such as `0.55*chrf++ + 0.25*bleu + 0.2*jaccard` or `chrf++=0.8,numbers=0.2`."""
        weights: dict[str, float] = {}
        rest = " ".join(text.lower().split())
        while term := _TERM.match(rest):
            before, name, after = term.groups()
            if name not in NAMES:
                hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, NAMES, 1))
                raise InputError(f"there is no utility '{name}'; choose from {', '.join(NAMES)}.{hint}")
            weights[name] = weights.get(name, 0) + float(before or 1) * float(after or 1)
            rest = rest[term.end() :]
        if rest or not 0 < sum(weights.values()) < math.inf:
            raise InputError(f"the utility '{text}' is not a name, or a mix such as '0.8*chrf++ + 0.2*numbers'")
        return cls(weights)

    @property
    def needs_source(self) -> bool:
        return bool(self.weights.keys() & _AGREEMENT)

    @property
    def needs_model(self) -> bool:
        return bool(self.weights.keys() & {LIKELIHOOD, STYLE})

    def of(self, texts: Sequence[str], shares: Values, source: str, known: Mapping[str, Values]) -> Values:
        """For distinct texts, each of which stands for its share of the references. `known` is the model's say."""
        pool, values = Pool(texts), np.zeros(len(texts))
        for name, weight in self.weights.items():
            if name in _CONSENSUS:
                values += weight * (_CONSENSUS[name](pool) @ shares)
            else:
                values += weight * (known[name] if name in known else _AGREEMENT[name](source, texts))
        return values
