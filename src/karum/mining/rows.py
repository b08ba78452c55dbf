"""Part each line of a section into its line number, its transliteration and its prose."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median_low

from karum.mining.leaning import SIDE, has_italic_syllables, leaning
from karum.mining.pages import MARK, Line, Word

_NUMBER = re.compile(r"\(?([0-9]{1,3})[a-c]?(['’′ʹ´]*)([.):]*)")
_GLUED_NUMBER = re.compile(r"([0-9]{1,3}['’′]*[.)])(?=[^\W\d]{1,4}-|\[)")
_TWO_WORD_SIDE = re.compile(
    r"(?i:lower|upper|left|right|lo\.|le\.|up\.|[lur]\.|unterer|oberer|linker|ön|arka|alt|üst|sol|tr\.)"
)
_SIDE_NOUN = re.compile(r"(?i:edge|e|ed|rand|rd|yüz|kenar|inf|sup|lat)[.:]*")
_AMOUNT = re.compile("[0-9/½⅓⅔¼¾⅙⅚]+")
_MEASURE = re.compile(r"ma-na|me-at|li-im|GÍN|GÚ|TÚG|ŠE\b|ANŠE")
_TABLETS_OWN = re.compile(r".*[\[\]].*|x|l[aiu]|k[iu]|m[ai]|[eiu]|[A-Z]{2,3}")
_FOOT = 1.2  # How far from a column's edge its words may begin, in points.


@dataclass(slots=True, eq=False)
class Row:
    """`lean` is how much its words, or those left of the translation, look like transliteration."""

    line: Line
    words: list[Word]
    lean: float = 0.0
    side: str = ""
    number: str = ""
    beside: list[Word] = field(default_factory=list)  # The translation, in side-by-side columns.
    in_columns: bool = False


def rows_of(lines: Sequence[Line], plain: bool) -> list[Row]:
    italic = has_italic_syllables([word for line in lines for word in line.words])
    rows = [_labelled(line) for line in lines]
    for _, column in groupby(rows, key=lambda row: (row.line.page, row.line.column)):
        together = list(column)
        if not plain:
            _split_at_edge(together, italic)
        _take_margin_numbers(together)
    if plain:
        _split_by_words(rows)
    for row in rows:
        row.lean = leaning(row.words, italic)
    return rows


def _labelled(line: Line) -> Row:
    """Take off side marks, and a number that its stop or prime shows to be the line's."""
    row = Row(line, list(line.words))
    while words := row.words:
        text = words[0].text
        if words[0].sureness < 1 and text[-1] == "," and leaning(words[1:]) >= 0:  # A stop with a speck.
            text = f"{text[:-1]}."
        if len(words) > 1 and _TWO_WORD_SIDE.fullmatch(text) and _SIDE_NOUN.fullmatch(words[1].text):
            row.side, row.words = f"{text} {words[1].text}", words[2:]
        elif SIDE.fullmatch(text) and (not text.isalpha() or len(words) == 1 or _gap(words) > 1):
            row.side, row.words = text, words[1:]
        elif row.number or words[0].style & MARK:
            break
        elif (number := _NUMBER.fullmatch(text)) and (number[2] or number[3]):
            row.number, row.words = text, words[1:]
        elif number := _GLUED_NUMBER.match(text):
            row.number, row.words = number[1], [words[0]._replace(text=text[number.end() :]), *words[1:]]
        else:
            break
    return row


def _gap(words: Sequence[Word], index: int = 1) -> float:
    """Before word number `index`, in ems."""
    return (words[index].left - words[index - 1].right) / words[index].size


def _split_at_edge(rows: Sequence[Row], italic: bool) -> None:
    """Find where prose begins beside transliteration, and cut the rows around there at that edge."""
    edges = {}
    for place, row in enumerate(rows):
        words = row.words
        for index in range(len(words) - 1, 0, -1):
            if _gap(words, index) > 1 and leaning(words[:index], italic) > 0 > leaning(words[index:], italic):
                edges[place] = words[index].left
    if not edges:
        return
    edge = median_low(edges.values())
    # A translation may have a number or a first-line indent of its own.
    edge = min(each for each in edges.values() if edge - each < 25)
    size = max(rows[place].line.size for place in edges)
    for place, row in enumerate(rows):
        cut = sum(word.left < edge - _FOOT for word in row.words)
        left, right = row.words[:cut], row.words[cut:]
        crosses = bool(left and right) and _gap(row.words, cut) < 0.4 and abs(right[0].left - edge) > _FOOT
        is_apart = place < min(edges) or place > max(edges)
        is_prose = leaning(left, italic) < (-1 if is_apart else -4) and not (right and _gap(row.words, cut) > 1)
        is_within = min(edges) - 2 < place < max(edges) + 2 and row.line.size > 0.95 * size
        if is_within and (crosses or is_prose or (left and left[-1].right > edge + size)):
            # A cell that is too full pushes its neighbour along, or on to a line of its own.
            if (by_words := _cut_by_words(row.words, [])) is not None and (
                not is_apart or _gap(row.words, by_words) > 0.8
            ):
                row.words, row.beside, row.in_columns = row.words[:by_words], row.words[by_words:], True
            elif not is_apart and leaning(row.words, italic) < 0:
                row.words, row.beside, row.in_columns = [], row.words, True
        elif not (crosses or is_prose or (left and left[-1].right > edge + size) or row.line.size < 0.8 * size):
            if not left and row.number and row.line.left > edge - _FOOT:
                right, row.number = row.line.words, ""
            row.words, row.beside, row.in_columns = left, right, True


def _split_by_words(rows: Sequence[Row]) -> None:
    """In mere text, the two columns of a row have run together."""
    following = [*(row.words for row in rows[1:]), []]
    found = ((row, _cut_by_words(row.words, after)) for row, after in zip(rows, following, strict=False))
    cuts = {row: cut for row, cut in found if cut is not None}
    if len(cuts) >= max(2, sum(leaning(row.words) > 0 for row in rows if row not in cuts)):
        for row, cut in cuts.items():
            row.words, row.beside, row.in_columns = row.words[:cut], row.words[cut:], True


def _cut_by_words(words: Sequence[Word], next_row: Sequence[Word]) -> int | None:
    """Where transliteration gives way to prose, if it does."""
    values = [leaning([word]) for word in words]
    last = max(
        (index for index, value in enumerate(values) if value >= 0.6 and min(values[: index + 1]) > -1), default=-1
    )
    if last < 0 or last + 1 == len(words):
        return None
    first = next((index for index, value in enumerate(values) if value < 0 and index > last), len(words))
    if wide := [index for index in range(last + 1, min(first + 1, len(words))) if _gap(words, index) > 1]:
        return wide[-1]
    # Between them stand words that could be either. A number is the tablet's if its measure opens the next row.
    cut, awaits_number = last + 1, any(_MEASURE.match(word.text.replace("[", "")) for word in next_row[:2])
    awaits_number = awaits_number and not (
        len(next_row) > 1 and _AMOUNT.fullmatch(next_row[0].text) and next_row[0].text[-1] not in "05"
    )
    while cut < first and (
        _TABLETS_OWN.fullmatch(words[cut].text) or (awaits_number and _AMOUNT.fullmatch(words[cut].text))
    ):
        if _AMOUNT.fullmatch(words[cut].text):  # Only a fraction can follow it.
            awaits_number = (
                "/" in "".join(word.text for word in words[cut + 1 : cut + 2]) and "/" not in words[cut].text
            )
        cut += 1
    return cut if cut < len(words) and words[cut].text[0] != "(" else None


def _take_margin_numbers(rows: Sequence[Row]) -> None:
    """A bare number is the line's if it stands out in the margin. Within the column it is a quantity."""
    sources = [row for row in rows if row.words and (row.in_columns or leaning(row.words) >= 0)]
    numbered = [
        row for row in sources if is_bare_number(row.words[0]) and not (row.number or row.words[0].style & MARK)
    ]
    edges = [row.words[0].left for row in sources if row not in numbered]
    if not numbered:
        return
    gaps = [_gap(row.words, index) for row in sources for index in range(2, len(row.words))]
    gaps = gaps if len(gaps) > 3 else [_gap(row.line.words, n) for row in rows for n in range(2, len(row.line.words))]
    space = median_low(gaps) if gaps else 0.5
    values = [int(row.words[0].text) for row in numbered]
    counts_lines = len(values) > 2 and values == list(range(values[0], values[0] + len(values)))
    # A list could have 2 of one thing, 3 of the next and 4 of a third, among lines with no number.
    counts_lines = counts_lines and all(row.words[0].right < min(edges, default=math.inf) for row in numbered)
    sure = [row.words for row in numbered if counts_lines or _is_in_margin(row.words, edges, space)]
    for row in numbered:
        words = row.words
        # It stands as another of the margin's numbers does.
        if (len(words) > 1 and any(_stand_alike(words, other) for other in sure if len(other) > 1)) or words in sure:
            row.number, row.words = words[0].text, words[1:]


def _is_in_margin(words: Sequence[Word], edges: Sequence[float], space: float) -> bool:
    if len(words) == 1:
        return bool(edges) and words[0].right < min(edges)
    is_flush = any(abs(words[0].left - edge) < _FOOT for edge in edges)
    text_is_flush = sum(abs(words[1].left - edge) < _FOOT for edge in edges) >= min(2, max(1, len(edges)))
    is_tabbed = _gap(words) > max(0.45, 1.4 * space, 1.4 * _gap(words, 2) if len(words) > 2 else 0)
    return is_tabbed or (text_is_flush and not is_flush)


def _stand_alike(words: Sequence[Word], other: Sequence[Word]) -> bool:
    is_aligned = min(abs(words[0].left - other[0].left), abs(words[0].right - other[0].right)) < _FOOT
    return is_aligned and abs(words[1].left - other[1].left) < 0.3 * words[1].size


def is_bare_number(word: Word) -> bool:
    return word.text.isascii() and word.text.isdigit() and len(word.text) < 4
