"""Minimum Bayes risk (Kumar and Byrne 2004): choose the candidate of highest mean utility against the whole pool."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from karum.errors import InputError
from karum.notation import normalize_source
from karum.translation.utilities import LIKELIHOOD, STYLE, Utility

MAX_CANDIDATES = 1000
MAX_POOL_CHARACTERS = 1_000_000
_TIE = 1e-12


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    log_probability: float = 0.0  # The mean for a token.
    finished: bool = True
    weight: float = 1.0
    style: float = 1.0  # How well it keeps to its text's style.


def best_candidate(candidates: Sequence[Candidate], utility: Utility, source: str = "") -> Candidate | None:
    """The first of the best. A repeated text counts as often as it occurs; an empty one never wins."""
    shares: dict[str, float] = {}
    likeliest: dict[str, Candidate] = {}
    for each in candidates:
        if each.text.strip():
            shares[each.text] = shares.get(each.text, 0) + each.weight
            if each.log_probability > likeliest.setdefault(each.text, each).log_probability:
                likeliest[each.text] = each
    distinct = list(likeliest.values())
    if len(distinct) < 2:
        return next(iter(distinct), None)
    weights = np.array(list(shares.values())) / sum(each.weight for each in candidates)
    known = {
        LIKELIHOOD: np.exp([each.log_probability for each in distinct]),
        STYLE: np.array([each.style for each in distinct]),
    }
    values = utility.of(list(shares), weights, source, known)
    return distinct[int((values >= values.max() - _TIE).argmax())]


def select(
    candidates: Sequence[str],
    utility: str | Utility = "score",
    *,
    transliteration: str | None = None,
    weights: Sequence[float] | None = None,
) -> str | None:
    """The best of several translations of one text; None if all are empty."""
    parsed = Utility.parse(utility) if isinstance(utility, str) else utility
    if parsed.needs_model:
        raise InputError("the utilities likelihood and style need a model, which only `translate` has")
    if parsed.needs_source and not isinstance(transliteration, str):
        raise InputError("the utilities numbers, figures, names and gaps need the 'transliteration'")
    if not isinstance(candidates, list | tuple) or not all(isinstance(each, str) for each in candidates):
        raise InputError("'candidates' must be a list of strings")
    if len(candidates) > MAX_CANDIDATES or sum(map(len, candidates)) > MAX_POOL_CHARACTERS:
        raise InputError(
            f"the limit for one pool is {MAX_CANDIDATES:,} candidates and {MAX_POOL_CHARACTERS:,} characters"
        )
    weights = [1.0] * len(candidates) if weights is None else weights
    if not (
        isinstance(weights, list | tuple | np.ndarray)
        and len(weights) == len(candidates)
        and all(map(is_weight, weights))
    ):
        raise InputError("'weights' must have a positive number for each candidate")
    source = normalize_source(transliteration) if parsed.needs_source and transliteration else ""
    pool = [Candidate(text, weight=weight) for text, weight in zip(candidates, weights, strict=True)]
    best = best_candidate(pool, parsed, source)
    return best.text if best else None


def is_weight(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool) and bool(0 < value < 1e30)
