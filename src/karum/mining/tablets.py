"""Make a tablet of an outline's rows: its text as written, its anchors, its boxes and a confidence."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from karum.formats.records import Box
from karum.mining.commentary import translation_length
from karum.mining.hyphens import BREAK
from karum.mining.leaning import foreign_share
from karum.mining.pages import GLUED, MARK, Line, Role, Word
from karum.mining.parts import Outline, Prose, Stretch, outlines_in
from karum.mining.ranges import Range, split_at_ranges
from karum.mining.rows import Row
from karum.mining.sections import Section
from karum.mining.spelling import DOUBTFUL, Review, Speller
from karum.mining.triage import garbled_words
from karum.notation import normalize_source
from karum.notation.limits import refusal
from karum.notation.words import length_ratio

_LINE_NUMBER = re.compile(r"([0-9]{1,3})([a-c]?)(['’′ʹ´]*)")
_GLOSS = re.compile(r"\S+ ?[:=] \S+(?: \S+){0,3}")
_FINISHED = re.compile(r"[.!?:;][\"”’'»)]*$")
# Print sets the dots of a gap off by spaces, even from a bracket, a closing quote or the rest of a name.
_LOOSE_GAP = re.compile(r"(?<=\() (?=\.\.\.|…)|(?:(?<=\.\.\.)|(?<=…)) (?=\)|-[A-ZŠṢṬ]|[\"”](?!\S))")
_BRACED = re.compile(r"(?<=\w)\{([^{}]*)\}")


@dataclass(frozen=True, slots=True)
class SourceLine:
    number: int
    is_primed: bool
    written: str


@dataclass(frozen=True, slots=True)
class Tablet:
    """Each piece of the translation comes with the index of the line on which it begins, if that is known."""

    label: str
    lines: Sequence[SourceLine]
    pieces: Sequence[tuple[int | None, str]]
    boxes: tuple[Box, ...]
    confidence: float
    doubts: tuple[str, ...]


def tablets_in(section: Section, speller: Speller | None = None) -> Iterator[Tablet]:
    """Each line of the section is given its role."""
    outlines = [outline for outline in outlines_in(section) if outline.stretches[0].source]
    for outline in outlines:
        is_cut = section.is_cut and outline is outlines[-1] and not outline.is_closed
        if tablet := _tablet(outline, section, is_cut, speller or Speller()):
            yield tablet


def _tablet(outline: Outline, section: Section, is_cut: bool, speller: Speller) -> Tablet | None:
    taken, lines, pieces = list(outline.heading), list[SourceLine](), list[tuple[int | None, str]]()
    prose = [each.line.text for stretch in outline.stretches for each in stretch.after]
    is_glossed = sum(bool(_GLOSS.fullmatch(text)) and text[0].islower() for text in prose) > max(1, 0.25 * len(prose))
    has_ended = False
    review = Review(flagged=[word.text for line in outline.heading for word in line.words if _is_doubtful_number(word)])
    for stretch in outline.stretches:
        if has_ended and not stretch.beside:
            _mark([row.line for row in stretch.source] + [each.line for each in stretch.after], Role.COMMENTARY)
            continue
        first = len(lines)
        _review(stretch.source, speller, section.plain, review)
        lines += _source_lines(stretch.source, lines[-1] if lines else None, section.plain)
        translation, notes = _translation(stretch)
        _mark([each.line for each in translation if not each.line.split], Role.TRANSLATION)
        _mark([each.line for each in notes], Role.COMMENTARY)
        has_ended = bool(notes and translation) and not is_glossed
        is_cut = is_cut and not notes
        taken += [row.line for row in stretch.source] + [each.line for each in translation]
        _add_pieces(pieces, translation, lines, first)
        review.flagged += [word.text for each in translation for word in each.words if _is_doubtful_number(word)]
    source, target = " ".join(each.written for each in lines), " ".join(text for _, text in pieces)
    if fault := Role.GLOSSES if is_glossed else _fault(outline, source, target, section.is_doubtful):
        _mark(taken, fault)
        return None
    doubts = _doubts(outline.label, source, target, is_cut)
    named = [key for key in doubts if doubts[key] < 0.9]
    if review.flagged:
        named.append(f"OCR may have misread {' '.join(dict.fromkeys(review.flagged))}")
        doubts[named[-1]] = max(0.3, 0.95 - 2 * len(review.flagged) / len(source.split()))
    if review.restored:
        named.append(f"restored from the corpus: {', '.join(map(' → '.join, dict.fromkeys(review.restored)))}")
    confidence = round(math.prod(doubts.values()), 2)
    return Tablet(outline.label, lines, pieces, boxes_of(taken), confidence, tuple(named))


def _review(rows: Sequence[Row], speller: Speller, is_foreign: bool, review: Review) -> None:
    is_broken = False  # The rest of a word from the row before is not a spelling.
    for row in rows:
        row.words[is_broken:] = [speller.reviewed(word, is_foreign, review) for word in row.words[is_broken:]]
        is_broken = bool(row.words) and row.words[-1].text.endswith("-")


def _is_doubtful_number(word: Word) -> bool:
    return word.sureness < DOUBTFUL and not word.style & MARK and any(map(str.isnumeric, word.text))


def _mark(lines: Sequence[Line], role: Role) -> None:
    for line in lines:
        line.role = role


def _translation(stretch: Stretch) -> tuple[list[Prose], list[Prose]]:
    """And what follows it."""
    count = translation_length(stretch) if stretch.after else 0
    return stretch.beside + stretch.after[:count], stretch.after[count:]


def _source_lines(rows: Sequence[Row], last: SourceLine | None, plain: bool) -> list[SourceLine]:
    """The tablet's own lines. Running text is cut at its line numbers, and not where the page breaks it."""
    inner = [word for row in rows for word in row.words if _is_line_mark(word)]
    is_running = len(inner) > 1 or any(map(_is_line_mark, rows[0].words[:1]))
    found: list[tuple[str, list[str]]] = []
    for row in rows:
        if not (is_running and found) or row.number:
            found.append((row.number, []))
        for word in row.words:
            if is_running and _is_line_mark(word):
                found.append((word.text, []))
            elif not word.style & MARK:
                texts = found[-1][1]
                if texts and word is row.words[0] and (texts[-1].endswith("-") or word.text[0] == "-"):
                    texts[-1] = f"{texts[-1].rstrip('-')}-{word.text.lstrip('-')}"
                else:
                    texts.append(word.text)
    found = [(label, texts) for label, texts in found if texts]
    if plain and not any(label for label, _ in found):
        found = _with_fifth_numbers([texts for _, texts in found])
    lines = []
    for label, texts in found:
        text = " ".join(texts)
        if number := _LINE_NUMBER.search(label):
            primes = "'" * len(number[3])
            last = SourceLine(int(number[1]), bool(number[3]), f"{number[1]}{number[2]}{primes}. {text}")
        else:
            last = SourceLine(last.number + 1 if last else 1, bool(last and last.is_primed), text)
        lines.append(last)
    return lines


def _with_fifth_numbers(lines: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Mere text has no margin. A 5 on the fifth line is its number if 10 is on the tenth, or it is no quantity."""
    fifths = range(4, len(lines), 5)
    numbered = [index for index in fifths if lines[index][0] == str(index + 1) and len(lines[index]) > 1]
    if len(fifths) == 1 and numbered:
        is_counted = (lines[4][1].startswith("ma-na") or lines[4][1].isupper()) and not lines[3][-1][-1].isnumeric()
        numbered *= not is_counted
    elif 2 * len(numbered) <= len(fifths):
        numbered = []
    return [(words[0], words[1:]) if index in numbered else ("", words) for index, words in enumerate(lines)]


def _is_line_mark(word: Word) -> bool:
    if word.style & MARK:
        return not word.style & GLUED and _LINE_NUMBER.search(word.text) is not None
    return word.text[0] == "(" and word.text[-1] == ")" and _LINE_NUMBER.fullmatch(word.text[1:-1]) is not None


def _add_pieces(
    pieces: list[tuple[int | None, str]], prose: Sequence[Prose], lines: Sequence[SourceLine], first: int
) -> None:
    words: list[Word] = []
    starts: set[int] = set()
    for each in prose:
        starts.add(len(words))
        last = each.words[-1]
        is_broken = len(last.text) > 1 and last.text[-1] in "-‐" and last.text[-2] not in "-0123456789"
        words += [*each.words[:-1], last._replace(text=last.text[:-1] + BREAK) if is_broken else last]
    for place, (found, part) in enumerate(
        split_at_ranges(words, starts, max((each.number for each in lines), default=0))
    ):
        text = tidied_prose(" ".join(word.text for word in part))
        start = _line_of(found, lines, pieces[-1][0] if pieces else None) if found else None if place else first
        # The lines of an interlinear edition break its sentences anywhere.
        if pieces and not (found or _FINISHED.search(pieces[-1][1])):
            start, before = pieces.pop()
            text = f"{before} {text}"
        pieces.append((start, re.sub(f"{BREAK} (?!(?:and|or|und|oder|et|ou|ve) )", BREAK, text)))


def tidied_prose(text: str) -> str:
    """Raised letters join their word, and a gap loses the spaces that only print gave it."""
    return _LOOSE_GAP.sub("", _BRACED.sub(r"\1", text))


def _line_of(found: Range, lines: Sequence[SourceLine], after: int | None) -> int | None:
    places = (
        index for index, line in enumerate(lines) if (line.number, line.is_primed) == (found.start, found.is_primed)
    )
    return next((index for index in places if after is None or index > after), None)


def _fault(outline: Outline, source: str, target: str, is_doubtful: bool) -> Role | None:
    words = f"{source} {target}".split()
    if refusal(source) or refusal(target):
        return Role.TOO_LONG
    if len(garbled_words(words)) > 0.02 * len(words):
        return Role.GARBLED
    if not any(map(str.isalpha, source)) and not target:
        return Role.DESCRIPTION
    if outline.label and not is_doubtful:
        return None
    # With no heading, it may be a quotation in a paper, which the next paragraph does not translate.
    first = outline.stretches[0]
    opens = first.after[0].words[0].text[0] in '"“„«‘(' if first.after else False
    is_marked = bool(first.beside) or first.is_announced or opens or len(outline.stretches) > 2
    is_numbered = len(first.source) > 2 and all(row.number for row in first.source)
    fits = bool(target) and 0.5 < length_ratio(normalize_source(source), target) < 2.2
    return None if fits and (is_marked or is_numbered or outline.label) else Role.UNLABELLED


def _doubts(label: str, source: str, target: str, is_cut: bool) -> dict[str, float]:
    """Each with the factor by which it lowers the confidence."""
    misfit = abs(math.log(length_ratio(source, target))) if target else 0
    return {
        "it has no heading": 1 if label else 0.7,
        "the next page can't be read, or is missing": 0.6 if is_cut else 1,
        "the lengths of its two sides differ": math.exp(-1.5 * max(0, misfit - 0.45)),
        "some words do not look like transliteration": max(0.1, 1 - 3 * foreign_share(source.split())),
    }


def boxes_of(lines: Sequence[Line]) -> tuple[Box, ...]:
    """One for each page, or column of a page."""
    in_order = sorted(lines, key=lambda line: (line.page, line.column))
    return tuple(
        Box(
            page,
            min(line.left for line in part),
            round(min(line.y - line.size for line in part), 1),
            max(line.right for line in part),
            round(max(line.y + 0.3 * line.size for line in part), 1),
        )
        for (page, _), run in groupby(in_order, key=lambda line: (line.page, line.column))
        for part in [list(run)]
    )
