"""The words of a normalised text, and the way back to the text as written."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from karum.notation.characters import GAP
from karum.notation.numbers import GLYPHS
from karum.notation.source import normalize_source

_WORD = re.compile(f"(?:[0-9]{{1,2}} (?:li-im|me-at) (?=[0-9]))*(?:[0-9]+ (?:[{GLYPHS}]|li-im|me-at)(?!\\S)|\\S+)")
# What can't be cut: a line of ATF's structure, its remark within a line, a numeral of several signs, or any other word.
_TOKEN = re.compile(
    r"(?m:^[$@#].*)|\(\$[^$\n]{0,200}\$\)(?!\S)"
    r"|(?:\S*[0-9]\([^\s()]{1,12}\)[\]⸣>#?!*_]{0,4} (?=[\[⸢<_]{0,3}[0-9/]+\())*\S+"
)
LINE_NUMBER = re.compile(r"\(?[0-9]")  # How one starts.
_normalize_token = lru_cache(maxsize=1 << 16)(normalize_source)


def source_words(source: str) -> list[str]:
    """Split at spaces, except within a number such as `2 ½` or `1 me-at 20`."""
    return _WORD.findall(source)


def is_numeral(word: str) -> bool:
    return word[0].isdigit() or word[0] in GLYPHS


def length_ratio(source: str, target: str) -> float:
    """About 1 for a true pair. The margin keeps very short ones from seeming extreme."""
    return (len(target) + 8) / (len(source) + 8)


def written_tokens(written: str, words: Sequence[str]) -> tuple[list[re.Match[str]], list[list[int]]]:
    """A text's tokens as its editor wrote them, and the indices of those that gave each normalised word."""
    tokens = list(_TOKEN.finditer(written))
    pieces = [(piece, index) for index, token in enumerate(tokens) for piece in _normalize_token(token[0]).split()]
    wanted, found = " ".join(words).lower().split(), [piece.lower() for piece, _ in pieces]
    if wanted == found:
        places = [[at] for at in range(len(found))]
    else:
        bare = {at for at, (_, index) in enumerate(pieces) if tokens[index][0].isdigit() and opens_line(tokens, index)}
        places = _places(wanted, found, bare)
    starts = accumulate((word.count(" ") + 1 for word in words), initial=0)
    return tokens, [
        sorted({pieces[at][1] for place in places[start:end] for at in place if at < len(pieces)})
        for start, end in pairwise(starts)
    ]


def written_spans(written: str, words: Sequence[str], cuts: Sequence[int]) -> list[str]:
    """Cut a text as its editor wrote it, where `cuts` (indices, from 0 to the end) cut its normalised words."""
    if len(cuts) <= 2:
        return [written.strip()] * (len(cuts) - 1)
    tokens, places = written_tokens(written, words)
    offsets, used = [0], {index for place in places for index in place}
    for cut in cuts[1:-1]:
        index = places[cut][0] if cut < len(places) and places[cut] else len(tokens)
        while 0 < index < len(tokens) and index - 1 not in used and _is_label(tokens, index - 1):
            index -= 1
        offset = tokens[index].start() if index < len(tokens) else len(written)
        offsets.append(max(offset if cut else 0, offsets[-1]))
    return [written[start:end].strip() for start, end in pairwise([*offsets, len(written)])]


def is_apparatus(token: str) -> bool:
    """Whether a token gives no word, as a line number, a side or a remark does."""
    return not _normalize_token(token)


def opens_line(tokens: Sequence[re.Match[str]], index: int) -> bool:
    return not index or "\n" in tokens[index].string[tokens[index - 1].end() : tokens[index].start()]


def _is_label(tokens: Sequence[re.Match[str]], index: int) -> bool:
    """A line number or a side goes with the words after it."""
    text = tokens[index][0]
    if opens_line(tokens, index) and (text.isdigit() or (text[0].isalpha() and is_apparatus(text))):
        return True
    return (text[0] == "@" or bool(LINE_NUMBER.match(text))) and is_apparatus(text)


def _places(wanted: list[str], found: list[str], bare: Container[int]) -> list[list[int]]:
    """For each wanted word, the indices of those found that make it. They differ where a rule spans several words.

    The `bare` ones are numerals that open a line, and may be its number.
    """
    places: list[list[int]] = []
    for is_same, run in groupby(_edits(wanted, found), key=lambda edit: edit[0]):
        edits = list(run)
        ours, theirs = range(edits[0][1].start, edits[-1][1].stop), range(edits[0][2].start, edits[-1][2].stop)
        own = [at for at in theirs if at not in bare or len(theirs) <= len(ours)]
        if is_same or len(own) == len(ours):
            places += ([at] for at in own)
        elif ours:
            shares = _by_letters([wanted[at] for at in ours], [found[at] for at in own])
            for share in shares:
                places.append([own[at] for at in share] or [max(theirs.start, *(places[-1] if places else ()), 0)])
    used = {at for place in places for at in place}
    for word, place in zip(wanted, places, strict=True):
        if place[0] in bare and place[0] + 1 not in used and found[place[0] + 1 : place[0] + 2] == [word]:
            place[0] += 1  # As in `2 2 GÍN`.
        for step, end in ((1, -1), (-1, 0)) if word == GAP else ():  # A run of gaps has become one.
            while (at := place[end] + step) not in used and 0 <= at < len(found) and found[at] == GAP:
                place.insert(len(place) if end else 0, at)
                used.add(at)
    return places


def _by_letters(wanted: list[str], found: list[str]) -> list[list[int]]:
    """As for a word that runs on into the next line."""
    ours, theirs = ([index for index, word in enumerate(side) for _ in word] for side in (wanted, found))
    shares = [set[int]() for _ in wanted]
    for is_same, first, second in _edits("".join(wanted), "".join(found)):
        for own, other in zip(first, second, strict=True) if is_same else ():
            shares[ours[own]].add(theirs[other])
    return list(map(sorted, shares))


def _edits(wanted: Sequence[str], found: Sequence[str]) -> Iterator[tuple[bool, range, range]]:
    """Stretches of both, and whether they are the same."""
    from rapidfuzz.distance import Indel

    for each in Indel.opcodes(wanted, found):
        yield each.tag == "equal", range(each.src_start, each.src_end), range(each.dest_start, each.dest_end)
