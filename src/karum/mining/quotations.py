"""Find on the page what an LLM says that it copied from there, and refuse what is not there."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from karum.corpus.number_words import NUMBER_WORDS
from karum.corpus.unmatched import unmatched
from karum.llm.questions import BadReply
from karum.mining.leaning import leaning_of_text
from karum.mining.printed import Token, key_of, split_words, with_digits, written
from karum.notation.numbers import GLYPHS

MAX_DISTANCE = 0.1  # Edits, for each letter or digit.
_FURTHEST_WORD = 1 / 3  # One edit is allowed in any word, and in any text.
_LARGEST_SEARCH = 20_000_000  # The reply's words times the page's.
_UNIT_COST = 1000  # Of an edit. A skip that is allowed costs 1, so that the closest-knit match wins.
_NUMBER = re.compile(rf"(?<!\w)[0-9{GLYPHS}][0-9./]*")
_WORD_VALUES = {key_of(word): value for words in NUMBER_WORDS.values() for word, value in words.items()}
_NEGATION = re.compile(
    r"u?la|no[rt]?|none|never|neither|cannot|(?:ca|wo|do|does|did|is|are|was|were|has|have|had|\w+ould)nt"
    r"|nichts?|nie|kein\w*|ne|pas|degil\w*|yok\w*"
    r"|\w\w+m(?:[ae](?:d[iıu]|z|y[ae]|m[iı]s|s[iı]n)|[iıu]yor)\w*"  # Turkish negates within the verb.
)


@dataclass(frozen=True, slots=True)
class Quotation:
    """The text of each piece that was sought, the page's words that they take in all, and the edits for each letter."""

    texts: list[str]
    tokens: list[Token]
    distance: float


def find_quotation(pieces: Sequence[str], page: Sequence[Token], is_source: bool, is_exact: bool) -> Quotation:
    """The pieces follow one another on the page, with only apparatus or the other side's text between them.

    If the page's text `is_exact`, the result has the page's own words. Otherwise it has the model's, which may mend
    letters and accents, but may not add, drop or swap a word, nor change a number.
    """
    side = "transliteration" if is_source else "translation"
    wanted = _keys(pieces, page)
    owners, taken = _aligned(wanted, page, is_source)
    ours, theirs = [key for _, key in wanted], [each.key for each in taken if each.key]
    edits, size = Levenshtein.distance("".join(ours), "".join(theirs)), len("".join(theirs))
    if not taken or edits > max(1, MAX_DISTANCE * size):
        raise BadReply(f"not on the page: the {side} that begins '{pieces[0][:40]}' is not copied faithfully")
    for _, cell in groupby(taken, key=lambda each: each.cell):
        if not owners.keys() & (tokens := list(cell)) and any(each.key.strip("…") for each in tokens):
            raise BadReply(f"a line is left out: '{' '.join(each.text for each in tokens)[:60]}'")
    if not is_exact:
        _check_words(ours, theirs)
    parts = _parts(taken, owners, len(pieces))
    if not all(part for part, piece in zip(parts, pieces, strict=True) if key_of(piece)):
        raise BadReply(f"not on the page: a part of the {side} is not there")
    texts = [written(part, is_source, piece) for part, piece in zip(parts, pieces, strict=True)]
    return Quotation(texts if is_exact else list(pieces), taken, edits / max(1, size))


def locate(pieces: Sequence[str], page: Sequence[Token], is_source: bool) -> list[Token]:
    """The page's words that are most like the pieces, however little."""
    return _aligned(_keys(pieces, page), page, is_source)[1]


def _aligned(
    wanted: Sequence[tuple[int, str]], page: Sequence[Token], is_source: bool
) -> tuple[dict[Token, int], list[Token]]:
    """The piece that each matched word belongs to, and all the words that are taken."""

    def is_free(token: Token) -> bool:
        return token.is_apparatus or (is_source and token.is_prose)

    searched = [each for each in page if each.key]
    if not 0 < len(wanted) * len(searched) <= _LARGEST_SEARCH:
        return {}, []
    places = _places([key for _, key in wanted], searched, is_free)
    owners = {searched[place]: wanted[index][0] for index, place in places.items()}
    return owners, [each for each in _span(page, owners, is_free, is_source) if each in owners or not is_free(each)]


def _keys(pieces: Sequence[str], page: Sequence[Token]) -> list[tuple[int, str]]:
    """Each word with its piece's index. One that the page breaks at a line's end is broken here too."""
    known, heads = {each.key for each in page}, [each.key for each in page if each.key and each.text[-1] in "-‐"]
    keys = []
    for index, piece in enumerate(pieces):
        for key in filter(None, map(key_of, split_words(piece))):
            fitting = (
                head for head in heads if key not in known and key.startswith(head) and key[len(head) :] in known
            )
            head = next(fitting, "")
            keys += [(index, part) for part in (head, key[len(head) :]) if part]
    return keys


def _places(wanted: Sequence[str], page: Sequence[Token], is_free: Callable[[Token], bool]) -> dict[int, int]:
    """Where each wanted word is, if anywhere: the alignment of least edits with any stretch of the page."""
    swaps = _UNIT_COST * cdist(wanted, [each.key for each in page], scorer=Levenshtein.distance, dtype=np.int32)
    skips = np.cumsum([0, *(1 if is_free(each) else _UNIT_COST * len(each.key) for each in page)])
    swaps[:, list(map(is_free, page))] += _UNIT_COST // 4  # What may be skipped is matched only if nothing else is.
    costs = np.zeros((len(wanted) + 1, len(page) + 1), np.int32)
    for row, word in enumerate(wanted):
        best = costs[row] + _UNIT_COST * len(word)
        best[1:] = np.minimum(best[1:], costs[row, :-1] + swaps[row])
        costs[row + 1] = np.minimum.accumulate(best - skips) + skips
    places, row, column = {}, len(wanted), int(costs[-1].argmin())
    while row and column:
        if costs[row, column] == costs[row - 1, column - 1] + swaps[row - 1, column - 1]:
            row, column = row - 1, column - 1
            places[row] = column
        elif costs[row, column] == costs[row - 1, column] + _UNIT_COST * len(wanted[row - 1]):
            row -= 1
        else:
            column -= 1
    return places


def _span(
    page: Sequence[Token], owners: dict[Token, int], is_free: Callable[[Token], bool], is_source: bool
) -> Sequence[Token]:
    """From the first match to the last, with what plainly belongs to them: a model may drop a quantity or an ending."""
    matched = [index for index, each in enumerate(page) if each in owners]
    if not matched:
        return []

    def belongs(inner: int, outer: int) -> bool:
        if not 0 <= outer < len(page) or page[outer].cell != page[inner].cell or is_free(token := page[outer]):
            return False
        if is_source:
            return leaning_of_text(token.text) >= 0
        if outer > inner and not token.key.strip("…"):
            return True
        return not page[min(inner, outer)].text.rstrip("\"”’'»)]").endswith((*".!?:;", *",„“" * (outer < inner)))

    start, end = matched[0], matched[-1]
    while belongs(start, start - 1) and (is_source or page[start].text[0] not in '"“„«‘'):
        start -= 1
    while belongs(end, end + 1) and (is_source or page[end].text[-1] not in '"”»'):
        end += 1
    return page[start : end + 1]


def changed_words(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Each run of our words that is not theirs, with what they have in its place. One of the two may be empty."""
    return (
        (ours[own], theirs[other]) for own, other in unmatched(Levenshtein.opcodes(ours, theirs).as_matching_blocks())
    )


def _check_words(ours: Sequence[str], theirs: Sequence[str]) -> None:
    for new, old in changed_words(_without_repeated_gaps(ours), _without_repeated_gaps(theirs)):
        said, printed = ("".join(side).replace("…", "") for side in (new, old))
        is_renumbered = _numbers(new) != _numbers(old) or _is_another_number_word(new, old)
        is_negated = _negations(new) != _negations(old)
        is_far = Levenshtein.distance(said, printed) > max(1, _FURTHEST_WORD * len(printed))
        is_added = bool(said) and not printed
        is_closed_up = "…" in old and "…" not in new
        if is_renumbered or is_negated or is_far or is_added or is_closed_up:
            kind = "a number is changed" if is_renumbered else "a word is changed"
            raise BadReply(f"{kind}: the page has '{' '.join(old)[:60]}' where the reply has '{' '.join(new)[:60]}'")


def _numbers(keys: Sequence[str]) -> list[str]:
    mended = (with_digits(key) if with_digits(key).isdigit() and not key.isalpha() else key for key in keys)
    return [number for key in mended for number in _NUMBER.findall(key)]


def _is_another_number_word(new: Sequence[str], old: Sequence[str]) -> bool:
    """A misread word may become one, but `eight` is no misreading of `eighty`."""
    ours, theirs = ({_WORD_VALUES[key] for key in side if key in _WORD_VALUES} for side in (new, old))
    return bool(ours - theirs and theirs - ours)


def _negations(keys: Sequence[str]) -> int:
    return sum(bool(_NEGATION.fullmatch(key)) for key in keys)


def _without_repeated_gaps(keys: Sequence[str]) -> list[str]:
    return [key for before, key in pairwise(["", *keys]) if not before == key == "…"]


def _parts(taken: Sequence[Token], owners: dict[Token, int], count: int) -> list[list[Token]]:
    """A word that the model passed over goes with the match before it in its cell, else with the next."""
    parts: list[list[Token]] = [[] for _ in range(count)]
    for _, run in groupby(taken, key=lambda each: each.cell):
        cell = list(run)
        last = max((index for index, part in enumerate(parts) if part), default=0)
        owner = next((owners[each] for each in cell if each in owners), last)
        for token in cell:
            owner = owners.get(token, owner)
            parts[owner].append(token)
    return parts
