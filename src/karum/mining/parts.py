"""Follow a section's rows from transliteration to translation to commentary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from karum.mining.furniture import without_interruptions
from karum.mining.headings import COMMENTARY, ENVELOPE, TRANSLATION, TRANSLITERATION
from karum.mining.pages import MARK, Line, Role, Word
from karum.mining.rows import Row, rows_of
from karum.mining.sections import Section
from karum.notation.characters import tells_of_damage

_REMARK_WORD = re.compile(
    r"(?i:rest|remainder|of|the|or|a|an|about|ca|some|several|one|two|three|lines?|signs?|beginning|end|side|obverse|obv"
    r"|reverse|rev|edge|lower|upper|left|tablet|is|are|off|away|completely|single|double|der|des|zeilen?|vs|rs|anfang|[a-z])"
)
_REMARK_KEY = re.compile(
    r"(?i:seals?|impressions?|ruling|eras(?:ure|ed)|blank|uninscribed|rasur|siegel(?:abrollung)?|sceau|mühür|baskısı)"
)


@dataclass(slots=True)
class Prose:
    line: Line
    words: list[Word]


@dataclass(slots=True)
class Stretch:
    """Some transliteration, and the prose beside it or after it."""

    source: list[Row] = field(default_factory=list)
    beside: list[Prose] = field(default_factory=list)
    after: list[Prose] = field(default_factory=list)
    is_announced: bool = False  # By a heading such as "Translation".


@dataclass(slots=True)
class Outline:
    """The rows of one tablet. An interlinear edition has many stretches."""

    label: str
    heading: list[Line]
    stretches: list[Stretch]
    is_closed: bool = False


def outlines_in(section: Section) -> Iterator[Outline]:
    outline, next_label = Outline(section.label, section.heading, [Stretch()]), ""
    rows = rows_of(without_interruptions(section.lines), section.plain)
    if section.is_doubtful and not any(row.lean > 0 for row in rows[:4]):
        outline.label = ""
    for place, row in enumerate(rows):
        stretch, line = outline.stretches[-1], row.line
        is_translating = bool(stretch.after or stretch.is_announced)
        if ENVELOPE.fullmatch(line.text) or TRANSLITERATION.fullmatch(line.text) or _heads_table(line):
            line.role = Role.APPARATUS
            if ENVELOPE.fullmatch(line.text) and outline.label and not _prose_follows(rows, place):
                next_label = f"{section.label} envelope" if stretch.source else ""
        elif stretch.source and (found := TRANSLATION.match(line.text)):
            line.role, stretch.is_announced, outline.is_closed = Role.APPARATUS, True, False
            _skip(stretch.after)
            if rest := line.words[len(found[0].split()) :]:
                stretch.after.append(Prose(line, rest))
        elif COMMENTARY.match(line.text) and (line.words[0].text[0].isupper() or row.number):
            line.role, outline.is_closed = Role.COMMENTARY, bool(stretch.source)
        elif _is_source(row, stretch, rows[place + 1 : place + 3], outline.is_closed):
            restarts = _first_number(row) == 1 and not row.side.lower().startswith("r") and "'" not in row.number
            has_ended = is_translating or bool(stretch.beside)
            if stretch.source and (
                outline.is_closed or (next_label and has_ended) or (restarts and (has_ended or next_label))
            ):
                yield outline
                outline, next_label = Outline(next_label, [], [Stretch()]), ""
            elif is_translating:
                outline.stretches.append(Stretch())
            _add_source(outline.stretches[-1], row)
        elif outline.is_closed:
            line.role = Role.COMMENTARY
        elif not (row.words or row.beside) and (row.in_columns or not row.number):
            line.role = Role.APPARATUS
        elif not stretch.source:
            line.role = Role.DESCRIPTION if outline.label else Role.OUTSIDE
        elif row.in_columns and not row.words and not stretch.after:
            stretch.beside.append(Prose(line, row.beside))
        elif not is_translating and _is_remark(row, rows[place + 1 : place + 4], len(outline.stretches) > 1):
            line.role = Role.APPARATUS
            if tells_of_damage(line.text):
                stretch.source.append(Row(line, [Word("[...]", line.left, line.right, line.size)]))
        else:
            stretch.after.append(Prose(line, line.words))
    yield outline


def _prose_follows(rows: list[Row], place: int) -> bool:
    """As it does where the translation names the envelope."""
    return all(row.lean <= 0 for row in rows[place + 1 : place + 4])


def _heads_table(line: Line) -> bool:
    return len(line.words) == 2 and all(
        pattern.fullmatch(word.text) for pattern, word in zip((TRANSLITERATION, TRANSLATION), line.words, strict=True)
    )


def _skip(prose: list[Prose]) -> None:
    for each in prose:
        each.line.role = Role.COMMENTARY
    prose.clear()


def _add_source(stretch: Stretch, row: Row) -> None:
    row.line.role = Role.SOURCE
    stretch.source.append(row)
    if row.beside:
        row.line.split = len(row.line.words) - len(row.beside)
        stretch.beside.append(Prose(row.line, row.beside))


def _first_number(row: Row) -> int | None:
    text = row.number or "".join(word.text for word in row.words[:1] if word.style & MARK)
    found = re.search("[0-9]{1,4}", text)
    return int(found[0]) if found and not re.search("['’′]", text) else None


def _is_source(row: Row, stretch: Stretch, following: list[Row], is_closed: bool) -> bool:
    if not row.words:
        return False
    if is_closed:  # Commentary quotes a line or two. Only a new text is numbered from 1 and goes on.
        return _first_number(row) == 1 and row.lean > 0 and all(each.lean >= 0 for each in following)
    if row.in_columns and not stretch.after:
        return row.lean > -1.6 or (bool(row.beside) and not _is_remark(row, following, False))
    if not stretch.source:
        is_damage = row.lean == 0 and (
            bool(row.number) or "[" in row.line.text or any(each.lean > 0 for each in following[:1])
        )
        return row.lean > 0 or is_damage
    last = stretch.source[-1]
    if last.words[-1].text.endswith("-") and not (stretch.after or stretch.is_announced) and row.lean > -2:
        return True
    if row.line.size < 0.9 * last.line.size and row.lean < 3 and stretch.after:
        return False
    is_flush = abs(row.words[0].left - last.words[0].left) < 1.5
    follows = (number := _first_number(row)) is not None and number - 1 == _first_number(last)
    if not (stretch.after or stretch.is_announced):
        is_close = not row.line.shares_column(last.line) or row.line.y - last.line.y < 1.7 * row.line.size
        goes_on = any(each.lean > 0 for each in following[:1])
        if row.lean < 0:  # A misprint or a rare sign.
            return row.lean > -2 and (
                follows or (is_flush and is_close and goes_on and row.lean > -1 and "-" in row.line.text)
            )
        return (
            row.lean > 0
            or follows
            or goes_on
            or (is_close and (is_flush or "[" in row.line.text or "x" in row.line.text))
        )
    if stretch.is_announced:
        return row.lean >= 1 and bool(row.number or row.side or row.lean >= 2)
    if abs(row.line.size - last.line.size) > 0.3 > abs(row.line.size - stretch.after[-1].line.size):
        return False  # It is in the translation's type.
    differs = abs(row.line.left - stretch.after[-1].line.left) > 1.5
    is_interlinear = len(stretch.after) <= 2 * len(stretch.source) <= 4
    return (
        row.lean >= 2 or (row.lean >= 0 and (follows or (is_flush and differs))) or (row.lean > 0.3 and is_interlinear)
    )


def _is_remark(row: Row, following: list[Row], is_interlinear: bool) -> bool:
    """Such as "(rest broken)", among the lines of the tablet."""
    text = " ".join(word.text for word in row.words)
    words = re.findall(r"[^\W\d]+", text)
    others = [word for word in words if not (_REMARK_KEY.fullmatch(word) or tells_of_damage(word))]
    is_bracketed = text[:1] in "([" and text.rstrip(".")[-1:] in ")]"
    if len(words) > 8 or not (
        is_bracketed or any(each.lean > 0 or TRANSLATION.match(each.line.text) for each in following)
    ):
        return False
    if len(others) < len(words):
        return is_bracketed or all(map(_REMARK_WORD.fullmatch, others))
    return not text or (is_bracketed and not is_interlinear)
