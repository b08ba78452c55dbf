"""Line ranges in a translation, such as `(1-5)`, which say where each part of it begins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from karum.mining.pages import GLUED, MARK, Word

_PRIMES = "['’′ʹ´]*"
_RANGE = re.compile(
    r"(?P<open>[(\[])?(?:(?i:ll?|lines?|z|st|obv|rev|vs|rs|öy|ay)\.? ?)?"
    rf"(?P<start>[0-9]{{1,3}})(?P<prime>{_PRIMES})[ab]?"
    rf"(?: ?[-–—] ?(?:(?i:rev|rs|ay)\.? ?)?(?P<end>[0-9]{{1,3}}){_PRIMES}[ab]?)?"
    r"(?P<close>\.?[)\]][.:]?|[.:])?"
)


@dataclass(frozen=True, slots=True)
class Range:
    start: int
    end: int
    is_primed: bool
    words: int  # How many it is written in.
    form: tuple[str, bool]  # Its closing mark, and whether it is raised. An edition keeps to one.
    is_sure: bool  # No quantity is written so.


def opening_range(words: Sequence[Word]) -> Range | None:
    if not words or words[0].style & GLUED or not (words[0].text[0] in "([0123456789" or len(words[0].text) < 6):
        return None
    for count in range(min(4, len(words)), 0, -1):
        if found := _RANGE.fullmatch(" ".join(word.text for word in words[:count])):
            is_raised = bool(words[0].style & MARK)
            is_tabbed = count < len(words) and words[count].left - words[count - 1].right > words[count].size
            if bool(found["open"]) <= bool(found["close"]) and (
                found["close"] or found["end"] or is_raised or is_tabbed
            ):
                form = (found["close"] or "")[:1], is_raised
                is_sure = bool(found["end"] and (is_raised or found["close"]))
                return Range(
                    int(found["start"]), int(found["end"] or found["start"]), bool(found["prime"]), count, form, is_sure
                )
    return None


def split_at_ranges(words: Sequence[Word], starts_line: set[int], lines: int) -> list[tuple[Range | None, list[Word]]]:
    """Ranges count only if they run on, within the tablet's `lines`. Other raised marks are dropped."""
    pieces: list[tuple[Range | None, list[Word]]] = [(None, [])]
    index = 0
    while index < len(words):
        word = words[index]
        found = opening_range(words[index : index + 5]) if index in starts_line or not word.text[0].isalpha() else None
        if found and _runs_on(found, pieces[-1][0], word, index, index in starts_line, lines):
            pieces.append((found, []))
            index += found.words
            continue
        if not word.style & MARK:
            pieces[-1][1].append(word)
        index += 1
    return [piece for piece in pieces if piece[1]]


def _runs_on(found: Range, last: Range | None, word: Word, index: int, starts_line: bool, lines: int) -> bool:
    if found.end < found.start or found.start > lines + 2:
        return False
    is_bracketed = word.text[0] == "(" or bool(word.style & MARK)
    if last is None:
        return (found.is_sure and (is_bracketed or index == 0)) or (index == 0 and found.start == 1)
    if found.form != last.form:
        return False
    if found.is_primed != last.is_primed or (found.is_sure and found.start == 1):
        return found.is_sure
    if found.is_sure:
        return found.start >= last.end
    is_next = last.end <= found.start <= last.end + 1 and found.start > last.start
    if is_bracketed:
        return is_next or (last.start == last.end and last.end < found.start <= last.end + 12)
    return is_next and (starts_line or found.form[0] in (")", "."))
