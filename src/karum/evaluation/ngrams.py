"""Clipped n-gram matches: between every two texts of a pool, and within each of many pairs.

With counts written in unary, min(a, b) is a dot product, so a whole pool takes one matrix product for each order.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64]
_Symbols = NDArray[np.intp]


def _code_points(texts: Sequence[str]) -> _Symbols:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    ranks = np.zeros(codes.max(initial=0) + 1, dtype=np.intp)
    ranks[codes] = 1
    return ranks.cumsum()[codes]


def _word_numbers(texts: Sequence[Sequence[str]]) -> _Symbols:
    words = list(chain.from_iterable(texts))
    ranks = {word: rank for rank, word in enumerate(dict.fromkeys(words), 1)}
    return np.fromiter(map(ranks.__getitem__, words), np.intp, len(words))


def character_matches(texts: Sequence[str], orders: int) -> Counts:
    """[order - 1, text, text]. The diagonal holds each text's own number of n-grams."""
    return _matches(_code_points(texts), list(map(len, texts)), orders)


def word_matches(texts: Sequence[Sequence[str]], orders: int) -> Counts:
    return _matches(_word_numbers(texts), list(map(len, texts)), orders)


def paired_characters(texts: Sequence[str], orders: int) -> _Symbols:
    """For texts that come in pairs, [pair, order - 1, 3]: the n-grams of the first, of the second, and of both."""
    return _paired(_code_points(texts), list(map(len, texts)), orders)


def paired_words(texts: Sequence[Sequence[str]], orders: int) -> _Symbols:
    return _paired(_word_numbers(texts), list(map(len, texts)), orders)


def _paired(symbols: _Symbols, lengths: Sequence[int], orders: int) -> _Symbols:
    """An n-gram is numbered by its prefix's number and its last symbol. Only one that both sides have is extended."""
    pairs, owners = len(lengths) // 2, np.repeat(np.arange(len(lengths)), lengths)
    counts = np.zeros((pairs, orders, 3), dtype=np.intp)
    counts[:, :, :2] = (np.reshape(lengths, (pairs, 1, 2)) - np.arange(orders)[:, None]).clip(min=0)
    ends, base = np.cumsum(lengths)[owners], symbols.max(initial=0) + 1
    places, numbers = np.arange(len(symbols)), owners // 2
    for order in range(orders):
        fits = places + order < ends[places]
        places = places[fits]
        grams, numbers = np.unique(numbers[fits] * base + symbols[places + order], return_inverse=True)
        shared = np.bincount(2 * numbers + owners[places] % 2, minlength=2 * len(grams)).reshape(-1, 2).min(axis=1)
        pair_of = np.zeros_like(grams)
        pair_of[numbers] = owners[places] // 2
        counts[:, order, 2] = np.bincount(pair_of, shared, minlength=pairs)
        is_shared = shared[numbers] > 0
        places, numbers = places[is_shared], numbers[is_shared]
    return counts


def _matches(symbols: _Symbols, lengths: Sequence[int], orders: int) -> Counts:
    """`symbols` count from 1. One sort of the longest n-grams groups the shorter ones too, as their prefixes."""
    size = len(lengths)
    matches = np.zeros((orders, size, size))
    if not len(symbols):
        return matches
    bits, owner_bits = int(symbols.max()).bit_length(), size.bit_length()
    owners = np.repeat(np.arange(size), lengths)
    places = np.arange(len(symbols)) + owners * orders  # Zeros after each text keep n-grams within it.
    spaced = np.zeros(len(symbols) + (size + 1) * orders, np.int64 if bits * orders + owner_bits < 64 else object)
    spaced[places] = symbols
    keys = spaced[:-orders].copy()
    for step in range(1, orders):
        keys <<= bits
        keys |= spaced[step : step - orders]
    keys = np.sort(keys[places] << owner_bits | owners)
    owners, grams = (keys & (1 << owner_bits) - 1).astype(np.intp), keys >> owner_bits
    for order in reversed(range(orders)):
        opens = np.ones(len(grams), dtype=bool)
        np.not_equal(grams[1:], grams[:-1], out=opens[1:])
        starts = np.flatnonzero(opens)
        # An n-gram that runs off its text counts for nothing, and one that occurs once matches nothing else.
        sizes = np.append(starts[1:], len(grams)) - starts
        useful = (grams[starts] & (1 << bits) - 1 != 0) & (sizes > 1)
        rows = np.repeat(useful.cumsum() * useful, sizes)
        matches[order] = _sums_of_minima(
            np.bincount(rows * size + owners, minlength=(useful.sum() + 1) * size).reshape(-1, size)[1:]
        )
        grams = grams >> bits
    matches[:, range(size), range(size)] = (np.array(lengths) - np.arange(orders)[:, None]).clip(min=0)
    return matches


def _sums_of_minima(counts: _Symbols) -> NDArray[np.float32]:
    """From [n-gram, text] to [text, text]."""
    small = counts.astype(np.float32)
    highest = counts.max(axis=1, initial=0)
    rows = np.repeat(np.arange(len(counts)), highest)
    levels = np.arange(len(rows)) - (highest.cumsum() - highest)[rows]
    unary = (small[rows] > levels.astype(np.float32)[:, None]).astype(np.float32)
    return np.asarray(unary.T @ unary)
