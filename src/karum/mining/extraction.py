"""Ask an LLM for the tablets in a block, and hold its reply against the page."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from karum.formats.records import Box
from karum.llm.questions import BadReply, Question, Shape
from karum.mining.blocks import Block
from karum.mining.headings import ENVELOPE
from karum.mining.leaning import foreign_share, leaning_of_text
from karum.mining.pages import Line, Role
from karum.mining.printed import Token, key_of, shown, tokens_in, with_digits
from karum.mining.quotations import Quotation, changed_words, find_quotation, locate
from karum.mining.tablets import Tablet, boxes_of, tidied_prose
from karum.notation import normalize_source
from karum.notation.limits import refusal
from karum.notation.numbers import NUMBER
from karum.notation.words import length_ratio

Images = Callable[[], Sequence[bytes]]
_LINE_LABEL = re.compile(r"^\s*[0-9]{1,3}[a-c]?['’′]*[.)]\s+", re.MULTILINE)
_ENVELOPE = re.compile(r"\W*envelope\W*$", re.IGNORECASE)
_LEAST_SOURCE, _LEAST_TRANSLATION = 0.9, 0.97  # Of what the layout gave.
_LEAST_WITHOUT_NOTES = 0.6  # Of a translation that is so long that the layout may have taken in commentary.
_AMPLE = 1.3  # A ratio of lengths.
_MOST_FOREIGN = 0.3
_MOST_TABLETS = 100
_UNLABELLED = 0.7  # Confidence.


class _Pair(Shape):
    transliteration: str
    translation: str


class _Tablet(Shape):
    label: str
    pairs: list[_Pair]


class _Tablets(Shape):
    tablets: list[_Tablet]


@dataclass(frozen=True, slots=True, eq=False)
class Extracted:
    """A tablet, as pairs of transliteration and translation."""

    label: str
    pairs: Sequence[tuple[str, str]]
    block: Block
    source_lines: Sequence[Line]
    boxes: tuple[Box, ...]
    confidence: float
    doubts: tuple[str, ...]

    def overlaps(self, tablet: Tablet) -> bool:
        return any(
            box.page == line.page
            and box.top <= line.y <= box.bottom
            and box.left < line.right
            and line.left < box.right
            for line in self.source_lines
            for box in tablet.boxes
        )


@dataclass(frozen=True, slots=True)
class Evidence:
    """A block, whether its text is exact and not OCR, a vision model's reading of its pages, and their images."""

    block: Block
    is_exact: bool
    second_reading: Sequence[Line] = ()
    images: Images | None = None


def extraction_question(evidence: Evidence) -> Question[list[Extracted]]:
    return _question("extract" if evidence.block.label else "window", evidence, {}, 0)


def correction_question(evidence: Evidence, found: Sequence[Extracted]) -> Question[list[Extracted]]:
    sides = "transliteration", "translation"
    drafts = [
        {"label": each.label, "pairs": [dict(zip(sides, pair, strict=True)) for pair in each.pairs]} for each in found
    ]
    return _question("correct", evidence, {"tablets": drafts}, len(found))


def _question(prompt: str, evidence: Evidence, more: dict[str, object], least: int) -> Question[list[Extracted]]:
    block = evidence.block
    text = shown(block.lines)
    facts = {"heading": block.label, "lines": text, "second_reading": shown(evidence.second_reading), **more}
    given = {name: value for name, value in facts.items() if value}
    return Question(
        prompt, given, _Tablets, partial(_checked, evidence, least), sum(map(len, text)), evidence.images or tuple
    )


def _checked(evidence: Evidence, least: int, reply: _Tablets) -> list[Extracted]:
    if not least <= len(reply.tablets) <= _MOST_TABLETS:
        raise BadReply(f"the tablets differ in number: there are not {len(reply.tablets)}")
    block = evidence.block
    readings = [tokens_in(lines) for lines in (block.lines, evidence.second_reading) if lines]
    found = [_extracted(each, readings, evidence) for each in reply.tablets]
    for tablet in block.tablets:
        ours = [each for each in found if each.overlaps(tablet)]
        if (ours or block.label) and not covers(ours, tablet):
            raise BadReply(f"text is left out: give all of the tablet that begins '{tablet.lines[0].written[:40]}'")
        if ours and _ENVELOPE.search(tablet.label) and not any(_ENVELOPE.search(each.label) for each in ours):
            raise BadReply(f"an envelope is a tablet of its own: label it '{tablet.label}'")
        if ours and tablet.label and not block.label and not any(_is_alike(each.label, tablet.label) for each in ours):
            raise BadReply(f"a label is changed: '{tablet.label}' must be a tablet of its own, under that label")
        if ours:
            _check_source(ours, tablet, evidence.is_exact)
    return found


def covers(found: Sequence[Extracted], tablet: Tablet) -> bool:
    """Whether little would be lost if these took the place of what the layout gave."""
    sources, source = _sources(found, tablet)
    translations = " ".join(text for each in found for _, text in each.pairs)
    translation = " ".join(text for _, text in tablet.pieces)
    least = _LEAST_WITHOUT_NOTES if length_ratio(source, translations) > _AMPLE else _LEAST_TRANSLATION
    return len(sources) >= _LEAST_SOURCE * len(source) and len(translations) >= least * len(translation)


def _sources(found: Sequence[Extracted], tablet: Tablet) -> tuple[str, str]:
    """The model's and the layout's, normalised."""
    ours = " ".join(normalize_source(source) for each in found for source, _ in each.pairs)
    return ours, normalize_source("\n".join(line.written for line in tablet.lines))


def _check_source(found: Sequence[Extracted], tablet: Tablet, is_exact: bool) -> None:
    """Against the layout's. A line number is on the page too, and only its place there tells it from a quantity."""
    for new, old in changed_words(*(list(map(key_of, text.split())) for text in _sources(found, tablet))):
        which = " ".join(new or old)[:60]
        if not (new and old) and all(map(NUMBER.fullmatch, new or old)):
            raise BadReply(f"a number is changed: see whether {which} is a quantity or the number of a line")
        if is_exact and not new and which.strip("… "):
            raise BadReply(f"text is left out: '{which}'")


def _extracted(tablet: _Tablet, readings: list[list[Token]], evidence: Evidence) -> Extracted:
    """The words that it takes are removed from the `readings`, so that none is used twice."""
    sources = [_tidied(_LINE_LABEL.sub("", each.transliteration), "\n") for each in tablet.pairs]
    translations = [_tidied(each.translation, " ") for each in tablet.pairs]
    if not sources or not all(map(key_of, sources)) or refusal(" ".join(sources + translations)):
        raise BadReply("no transliteration: each pair needs one")
    source = _take(sources, readings, True, evidence.is_exact)
    whole = " ".join(source.texts)
    if foreign_share(whole.split()) > _MOST_FOREIGN or leaning_of_text(whole) <= 0:
        raise BadReply(f"no transliteration: '{source.texts[0][:40]}' is prose")
    lines = list(evidence.block.lines)
    source_lines = list(dict.fromkeys(each.line for each in source.tokens))
    headings = [index for index, line in enumerate(lines) if line.role == Role.HEADING]
    first = lines.index(source_lines[0])
    start = max((index for index in headings if index <= first), default=0)
    end = (
        len(lines) if evidence.block.label else min((index for index in headings if index > first), default=len(lines))
    )
    target = Quotation(translations, [], 0)
    if any(translations):  # One that stands under another heading is another tablet's.
        target = _take(translations, readings, False, evidence.is_exact, set(lines[:start] + lines[end:]))
        _check_pairs(source.texts, target.texts)
    label = _label(tablet.label, evidence, lines[max(0, start - 1) : first + 1])
    distance = max(source.distance, target.distance)
    return Extracted(
        label,
        list(zip(source.texts, map(tidied_prose, target.texts), strict=True)),
        evidence.block,
        source_lines,
        boxes_of([each.line for each in (*source.tokens, *target.tokens)]),
        round((1 - distance) * (1 if label else _UNLABELLED), 2),
        (f"extracted by an LLM, whose copy differed from the page's text by {distance:.1%}",),
    )


def _tidied(text: str, between: str) -> str:
    rows = (" ".join(filter(str.isprintable, row.split())) for row in text.splitlines())
    return between.join(filter(None, rows))


def _take(
    pieces: Sequence[str], readings: list[list[Token]], is_source: bool, is_exact: bool, barred: set[Line] | None = None
) -> Quotation:
    """Either reading may bear the text out. Only the first has places on the page."""
    first = [each for each in readings[0] if each.line not in (barred or ())]
    try:
        quotation = find_quotation(pieces, first, is_source, is_exact)
    except BadReply:
        if len(readings) < 2 or not (tokens := locate(pieces, first, is_source)):
            raise
        other = find_quotation(pieces, readings[1], is_source, is_exact)
        quotation = Quotation(other.texts, tokens, other.distance)
        used = set(other.tokens)
    else:
        used = set(locate(pieces, readings[1], is_source)) if len(readings) > 1 else set()
    used.update(quotation.tokens)
    readings[:] = [[each for each in reading if each not in used] for reading in readings]
    return quotation


def _check_pairs(sources: Sequence[str], translations: Sequence[str]) -> None:
    """A printed line's translation may run into the next, so only the whole must fit closely."""
    pairs = [(normalize_source(source), target) for source, target in zip(sources, translations, strict=True) if target]
    whole = length_ratio(*map(" ".join, zip(*pairs, strict=True)))
    if not 0.3 < whole < 3 or not all(0.15 < length_ratio(*pair) < 6 for pair in pairs):
        raise BadReply("the lengths differ too much: pair each transliteration with its own translation, and no notes")


def _label(given: str, evidence: Evidence, before: Sequence[Line]) -> str:
    """A wrong one would join the text to another tablet."""
    is_envelope = any(ENVELOPE.fullmatch(word.text.strip("()")) for line in before for word in line.words)
    name, suffix = (
        _ENVELOPE.sub("", " ".join(given.split())),
        " envelope" * bool(is_envelope and _ENVELOPE.search(given)),
    )
    if heading := evidence.block.label:
        is_mended = _is_alike(heading, name) and name.isprintable()
        if is_mended and not evidence.is_exact and sum(map(str.isdigit, name)) > sum(map(str.isdigit, heading)):
            return name + suffix
        return heading + suffix * (not _ENVELOPE.search(heading))
    if not (parts := list(_runs(name))):
        return ""
    for line in before:
        printed = list(_runs(line.text))
        if name.isprintable() and any(printed[start : start + len(parts)] == parts for start in range(len(printed))):
            return name + suffix
    raise BadReply(f"not on the page: the label '{name[:40]}' does not stand above its tablet")


def _is_alike(label: str, other: str) -> bool:
    return list(map(with_digits, _runs(label))) == list(map(with_digits, _runs(other)))


def _runs(text: str) -> Iterator[str]:
    return map(key_of, re.findall(r"[^\W_]+", text))
