"""The words of some lines as they are printed: what an LLM is shown, and what it may pass over in copying them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from karum.mining.leaning import SIDE, leaning
from karum.mining.pages import GLUED, MARK, Line, Role, Word
from karum.mining.ranges import opening_range
from karum.mining.rows import is_bare_number
from karum.notation.characters import GAP_MARK, strip_accents, unify_characters
from karum.notation.numbers import unify_fractions

_LINE_LABEL = re.compile(r"\(?[0-9]{1,3}[a-c]?(?:['’′]+[.:)]?|[.:)])")
_UNIT = re.compile(r"ma-na|me-at|li-im|G[ÍI]N|GÚ|TÚG|ANŠE")
_UNSPOKEN = re.compile(r"(?!(?<=\w)[./+-][0-9])[\W_]")  # `2.4` is not `24`, and `ITU.3` has no sign's index.
_AS_DIGITS = str.maketrans("oli", "011")
_NEIGHBOURS = 12  # Lines, among which another number confirms that one is a line's.


@dataclass(frozen=True, slots=True, eq=False)
class Token:
    """A word. `is_apparatus` if it may be a line number, a range or a side mark; `is_prose` if it is no source."""

    text: str
    key: str
    line: Line
    cell: int
    is_apparatus: bool
    is_prose: bool


def key_of(word: str) -> str:
    """What is compared: letters and digits, without accents or case. Every gap is one character."""
    unified = strip_accents(unify_characters(word)).lower()
    key = _UNSPOKEN.sub("", unified)
    return key if key.strip("x") else "…" * bool(key or GAP_MARK in unified)


def with_digits(key: str) -> str:
    """OCR takes 0 for o, and 1 for l or i."""
    return key.translate(_AS_DIGITS)


def split_words(text: str) -> list[str]:
    """`2½` and `2 1/2` are the same two words."""
    return [
        piece for word in text.split() for piece in (unify_fractions(word).split() if word[0].isdigit() else [word])
    ]


def body_lines(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.role not in (Role.RUNNING_HEAD, Role.FOOTNOTE)]


def shown(lines: Sequence[Line]) -> list[str]:
    """Each line's text, with a tab at each wide gap, and raised numbers in parentheses."""
    return ["\t".join(" ".join(map(_spelt, cell)) for cell in _cells(line)) for line in lines]


def _spelt(word: Word) -> str:
    return f"({word.text.strip('()')})" if word.style & MARK else word.text


def cell_spans(line: Line) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of its words that has no wide gap."""
    cuts = [
        index
        for index, (before, after) in enumerate(pairwise(line.words), 1)
        if index == line.split or after.left - before.right > line.size
    ]
    return pairwise([0, *cuts, len(line.words)])


def _cells(line: Line) -> list[list[Word]]:
    """Without the marks of footnotes."""
    cells = (line.words[start:end] for start, end in cell_spans(line))
    return list(
        filter(None, ([word for word in cell if not (word.style & MARK and word.style & GLUED)] for cell in cells))
    )


def tokens_in(lines: Sequence[Line]) -> list[Token]:
    """What is surely the number of a line of transliteration is left out."""
    numbers = {index: int(line.words[0].text) for index, line in enumerate(lines) if is_bare_number(line.words[0])}
    tokens: list[Token] = []
    for index, line in enumerate(lines):
        cells = _cells(line)
        steps = range(-_NEIGHBOURS, _NEIGHBOURS + 1) if index in numbers else ()
        is_counted = any(step and numbers.get(index + step) == numbers[index] + step for step in steps)
        tokens += _line_tokens(line, cells, is_counted, tokens[-1].cell + 1 if tokens else 0) if cells else ()
    return tokens


def _line_tokens(line: Line, cells: list[list[Word]], is_counted: bool, first_cell: int) -> Iterator[Token]:
    while len(cells) > 1 and all(map(_is_label, cells[0])):
        cells, is_counted = cells[1:], False
    first = cells[0]
    source = 0 if line.role == Role.TRANSLATION else _source_length(first)
    while source > 1 and _is_sure_label(*first[:2]):
        first, source, is_counted = first[1:], source - 1, False
    cells = [first, *cells[1:]]
    if source > 1 and is_bare_number(first[0]) and int(first[0].text) % 5 == 0 and not _UNIT.match(first[1].text):
        is_counted = True
    for number, cell in enumerate(cells):
        ranged = 0
        for place, word in enumerate(cell):
            is_prose = number > 0 or place >= source
            if is_prose and (found := opening_range(cell[place:])) and found.is_sure:
                ranged = place + found.words
            opens = not (number or place or is_prose) and is_counted
            is_side = SIDE.fullmatch(word.text) is not None and (place == 0 or not is_prose) and not word.text.isalpha()
            is_mark = bool(
                word.style & MARK or (not is_prose and _LINE_LABEL.fullmatch(word.text) and word.text[0] == "(")
            )
            is_apparatus = opens or is_side or is_mark or place < ranged or line.role == Role.APPARATUS
            for text in split_words(_spelt(word)):
                yield Token(text, key_of(text), line, first_cell + number, is_apparatus, is_prose)


def _is_label(word: Word) -> bool:
    return is_bare_number(word) or bool(_LINE_LABEL.fullmatch(word.text) or SIDE.fullmatch(word.text))


def _is_sure_label(word: Word, following: Word) -> bool:
    """In parentheses before a unit, a number is one that the editor supplied."""
    return _is_label(word) and not word.text.isalnum() and not (word.text[0] == "(" and _UNIT.match(following.text))


def _source_length(cell: Sequence[Word]) -> int:
    """How many words at its start can be transliteration. Two columns may have run together."""
    leans = [leaning([word]) for word in cell]
    prose = next((place for place, lean in enumerate(leans) if lean < -1 and sum(leans[place:]) < -1.5), len(cell))
    if prose == len(cell):
        return prose * (sum(leans) > -1)
    return max((place + 1 for place in range(prose) if leans[place] > 0), default=0)


def written(tokens: Sequence[Token], is_source: bool, spellings: str) -> str:
    """The tokens as a text. At a line's end in prose, a hyphen stays only if `spellings` has the word with it."""
    text = ""
    for _, run in groupby(tokens, key=lambda each: each.cell):
        words = [each.text for each in run]
        last = text.rpartition(" ")[2]
        if is_source or not (len(last) > 1 and last[-1] in "-‐" and last[-2].isalpha()):
            text += ("\n" if is_source else " ") + " ".join(words)
        else:
            is_broken = (last[:-1] + words[0]).strip(".,;:!?") in spellings
            text = text[: -1 if is_broken else None] + " " * (f"{last} {words[0]}" in spellings) + " ".join(words)
    return text.strip()
