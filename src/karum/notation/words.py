"""The words of a normalised text, and the way back to the text as written."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from karum.notation.numbers import GLYPHS
from karum.notation.source import normalize_source

_WORD = re.compile(f"(?:[0-9]{{1,2}} (?:li-im|me-at) (?=[0-9]))*(?:[0-9]+ (?:[{GLYPHS}]|li-im|me-at)(?!\\S)|\\S+)")
# What can't be cut: a line of ATF's structure, a CDLI numeral of several signs, or any other word.
_TOKEN = re.compile(r"(?m:^[$@#].*)|(?:\S+\) (?=\W?[0-9/]+\())*\S+")
_normalize_token = lru_cache(maxsize=1 << 16)(normalize_source)


def source_words(source: str) -> list[str]:
    """Split at spaces, except within a number such as `2 ½` or `1 me-at 20`."""
    return _WORD.findall(source)


def is_numeral(word: str) -> bool:
    return word[0].isdigit() or word[0] in GLYPHS


def length_ratio(source: str, target: str) -> float:
    """About 1 for a true pair. The margin keeps very short ones from seeming extreme."""
    return (len(target) + 8) / (len(source) + 8)


def written_tokens(written: str, words: Sequence[str]) -> tuple[list[re.Match[str]], list[range]]:
    """A text's tokens as its editor wrote them, and those that gave each normalised word."""
    tokens = list(_TOKEN.finditer(written))
    pieces = [(piece, index) for index, token in enumerate(tokens) for piece in _normalize_token(token[0]).split()]
    place = _places(" ".join(words).split(), [piece for piece, _ in pieces])
    owners = [*(index for _, index in pieces), len(tokens)]
    starts = list(accumulate((word.count(" ") + 1 for word in words), initial=0))
    return tokens, [
        range(owners[place[start]], min(owners[place[end - 1]] + 1, len(tokens))) for start, end in pairwise(starts)
    ]


def written_spans(written: str, words: Sequence[str], cuts: Sequence[int]) -> list[str]:
    """Cut a text as its editor wrote it, where `cuts` (indices, from 0 to the end) cut its normalised words."""
    if len(cuts) <= 2:
        return [written.strip()] * (len(cuts) - 1)
    tokens, places = written_tokens(written, words)
    offsets = [0]
    for cut in cuts[1:-1]:
        index = places[cut].start if cut < len(places) else len(tokens)
        while 0 < index < len(tokens) and _is_label(tokens[index - 1][0]):
            index -= 1
        offset = tokens[index].start() if index < len(tokens) else len(written)
        offsets.append(max(offset if cut else 0, offsets[-1]))
    return [written[start:end].strip() for start, end in pairwise([*offsets, len(written)])]


def is_apparatus(token: str) -> bool:
    """Whether a token gives no word, as a line number, a side or a remark does."""
    return not _normalize_token(token)


def _is_label(token: str) -> bool:
    """A line number or a side goes with the words after it."""
    return token[0] in "@0123456789" and is_apparatus(token)


def _places(wanted: list[str], found: list[str]) -> Sequence[int]:
    """For each wanted word, its index among those found. They differ where a rule spans several words."""
    if wanted == found:
        return range(len(wanted))
    from rapidfuzz.distance import Levenshtein

    return [
        min(block.dest_start + step, block.dest_end)
        for block in Levenshtein.opcodes(wanted, found)
        for step in range(block.src_end - block.src_start)
    ]
