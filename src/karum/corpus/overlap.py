"""Find the texts that share wording, in time that grows with the number of texts and not with its square."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from scipy.sparse import csr_array

from karum.notation import GAP
from karum.notation.names import sound
from karum.notation.words import is_numeral

FORMULA = 50  # A run of words that more texts have says nothing of any.
_RUN = 3  # Words.
_ROWS_AT_ONCE = 500


def sketch(source: str) -> str:
    """A normalised text's whole words by their sound, which editors agree on more than on their signs."""
    return " ".join(filter(None, map(_sketch_word, source.split())))


@lru_cache(maxsize=1 << 17)
def _sketch_word(word: str) -> str:
    return "" if GAP in word else word if is_numeral(word) else sound(word)


@dataclass(frozen=True, slots=True)
class Overlap:
    """`first` and `second` index the sketches. Runs of three words count only where they are not formulas."""

    first: int
    second: int
    shared_runs: int
    runs: tuple[int, int]


def overlaps(
    firsts: Sequence[str], seconds: Sequence[str] | None, least_runs: int, least_share: float, formula: int | None
) -> Iterator[Overlap]:
    """The pairs that share `least_runs`, and `least_share` of the shorter's. With no `seconds`, among the `firsts`.

    A run that more than `formula` texts have is a formula.
    """
    matrix = _run_matrix([*firsts, *(seconds or ())], formula)
    offset = 0 if seconds is None else len(firsts)
    sizes, others = np.diff(matrix.indptr), csr_array(matrix[offset:].T)
    for start in range(0, len(firsts), _ROWS_AT_ONCE):
        product = (matrix[start : min(start + _ROWS_AT_ONCE, len(firsts))] @ others).tocoo()
        rows, columns, shared = product.row + start, product.col, product.data
        ours, theirs = sizes[rows], sizes[columns + offset]
        kept = (shared >= np.maximum(least_runs, least_share * np.minimum(ours, theirs))) & (rows < columns + offset)
        for row, column, count, *runs in zip(
            *(each[kept].tolist() for each in (rows, columns, shared, ours, theirs)), strict=True
        ):
            yield Overlap(row, column, count, (runs[0], runs[1]))


def _run_matrix(sketches: Sequence[str], formula: int | None) -> csr_array:
    """[text, run]: 1 where the text has the run."""
    ids: dict[str, int] = {}
    lengths = np.array([len(each.split()) for each in sketches], dtype=np.intp)
    words = np.fromiter(
        (ids.setdefault(word, len(ids)) for word in chain.from_iterable(map(str.split, sketches))), np.int64
    )
    texts = np.repeat(np.arange(len(sketches), dtype=np.int32), lengths)
    starts = np.flatnonzero(texts[: 1 - _RUN] == texts[_RUN - 1 :])
    runs: NDArray[np.int64] = sum((words[starts + step] << 21 * step for step in range(1, _RUN)), words[starts])
    distinct, columns = np.unique(runs, return_inverse=True)
    matrix = csr_array((np.ones(len(runs), np.int32), (texts[starts], columns)), shape=(len(sketches), len(distinct)))
    matrix.data[:] = 1 if formula is None else np.bincount(matrix.indices)[matrix.indices] <= formula
    matrix.eliminate_zeros()
    return matrix


def shared_words(first: str, second: str) -> int:
    """How many words two sketches have in the same order."""
    return LCSseq.similarity(first.split(), second.split())
