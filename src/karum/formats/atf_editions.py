"""Turn the entries of an ATF file into editions, each translation with its own lines."""

import logging
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from karum.formats.atf import Atf, Entry, Line, Rendering, is_draft
from karum.formats.records import Edition, Passage, Skipped, id_from_text
from karum.notation import normalize_source
from karum.notation.limits import refusal
from karum.notation.lines import runs_on
from karum.notation.words import length_ratio

log = logging.getLogger(__name__)
MAX_LANGUAGES = 20  # Each gives an edition, which repeats the lines.
_NAMING_FIELDS = ("Primary publication", "Museum no.", "Excavation no.", "Accession no.")
_DIALECTS = {
    "Old Assyrian": ("oa", "akk-x-oldass"),
    "Old Akkadian": ("oakk", "akk-x-oldakk"),
    "Old Babylonian": ("ob", "akk-x-oldbab"),
    "Middle Assyrian": ("ma", "akk-x-midass"),
    "Middle Babylonian": ("mb", "akk-x-midbab"),
    "Neo-Assyrian": ("na", "akk-x-neoass"),
    "Neo-Babylonian": ("nb", "akk-x-neobab"),
    "Standard Babylonian": ("sb", "akk-x-stdbab"),
    "Sumerian": ("sux", "s"),
    "Hittite": ("hit",),
}
_PERIODS = {code: period for period, codes in _DIALECTS.items() for code in codes}
_COLUMNS = {numeral: str(value) for value, numeral in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii"], 1)}
_TOO_LONG_FOR_ONE_LINE = 2.2  # Length of the translation, for that of the source.


class _Labels:
    """Finds the line that a label such as `r ii 5'` names. Editors often leave the prime out."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines: dict[tuple[str, str | None], list[int]] = defaultdict(list)  # By number, and column or None.
        self._sides: dict[str, int] = {}
        for index, line in enumerate(lines):
            self._sides.setdefault(line.side[:1], index)
            if line.number:
                for column in (_COLUMNS.get(line.column, line.column), None):
                    self._lines[line.number.replace("'", ""), column].append(index)

    def find(self, label: str, start: int) -> int | None:
        """The first from `start` on."""
        *words, number = re.findall(r"[a-z]*\+?[0-9]+[a-z]?|[a-z]+", label.lower()) or [""]
        columns = {word: _COLUMNS.get(word, word[3:]) for word in words if word in _COLUMNS or word.startswith("col")}
        column = next(iter(columns.values()), "")
        if words and words[0] not in columns:  # The numbers of a side may run on over its edge.
            start = max(start, self._sides.get(words[0][0], start))
        choices = [self._lines[number, each] for each in ((column, "") if column else (None,))]
        return min((each[at] for each in choices if (at := bisect_left(each, start)) < len(each)), default=None)


def atf_records(name: str, content: str) -> Iterator[Edition | Skipped]:
    atf = Atf(content)
    if drafts := sum(map(is_draft, atf.rows)):
        log.info("%s: %d lines of karum's own drafts are not imported", name, drafts)
    faults, editions = list(atf.faults), list[Edition]()
    for entry in atf.entries:
        if fault := _fault(entry):
            faults.append(Skipped(entry.row, fault, atf.rows[entry.row - 1]))
        else:
            editions += _editions(name, entry, faults)
    yield from sorted(faults, key=lambda fault: fault.line)
    yield from editions


def _fault(entry: Entry) -> str:
    if not entry.text:
        return f"the entry {entry.id or 'here'} is empty"
    languages = _by_language(entry)
    if len(languages) > MAX_LANGUAGES:
        return f"the entry has translations in {len(languages):,} languages; the limit is {MAX_LANGUAGES}"
    translations = (" ".join(each.text for each in renderings) for renderings in languages.values())
    return next(filter(None, map(refusal, [entry.text, *translations])), "")


def _by_language(entry: Entry) -> dict[str, list[Rendering]]:
    languages = defaultdict(list)
    for rendering in entry.renderings:
        if rendering.text:
            languages[rendering.language].append(rendering)
    return languages


def _editions(name: str, entry: Entry, faults: list[Skipped]) -> Iterator[Edition]:
    """One for each language of translation."""
    period = entry.catalogue.get("Period", "").partition("(")[0].strip(" ?") or _PERIODS.get(entry.dialect, "")
    aliases = tuple(filter(None, map(entry.catalogue.get, _NAMING_FIELDS)))
    text_id, label = entry.id or id_from_text(entry.text), entry.label if entry.id else PurePath(name).stem
    for renderings in list(_by_language(entry).values()) or [[]]:
        passages = _passages(entry, renderings, faults)
        yield Edition(text_id, label, name, tuple(passages), aliases=aliases, period=period)


def _passages(entry: Entry, renderings: Sequence[Rendering], faults: list[Skipped]) -> Iterator[Passage]:
    if not renderings:
        yield Passage(entry.row, entry.text)
        return
    lines = entry.lines
    labels = _Labels(lines)
    starts = _starts(lines, labels, renderings, faults)
    owners = _owners(lines, labels, starts)
    for owner, run in groupby(range(len(lines)), key=owners.__getitem__):
        indices = list(run)
        numbered = [lines[index] for index in indices if lines[index].number]
        translation = " ".join(each.text for index in indices for each in starts.get(index, ()))
        yield Passage(
            (numbered or [lines[indices[0]]])[0].row,
            "\n".join(lines[index].text for index in indices),
            translation,
            renderings[0].language * (owner is not None),
            place=place_of(numbered),
        )


def place_of(lines: Sequence[Line]) -> str:
    """Such as `obverse 1'-3'`."""
    if not lines:
        return ""
    first, last = ((line.side, line.column and f"column {line.column},") for line in (lines[0], lines[-1]))
    start = " ".join(filter(None, [*first, lines[0].number]))
    if first != last:
        return f"{start} to " + " ".join(filter(None, [*last, lines[-1].number]))
    return start + f"-{lines[-1].number}" * (len(lines) > 1)


def _starts(
    lines: Sequence[Line], labels: _Labels, renderings: Sequence[Rendering], faults: list[Skipped]
) -> dict[int, list[Rendering]]:
    """The index of the line at which each piece of translation begins."""
    by_row = {line.row: index for index, line in enumerate(lines)}
    starts: dict[int, list[Rendering]] = {}
    previous = next(index for index, line in enumerate(lines) if line.number)
    for rendering in renderings:
        index = labels.find(rendering.first, previous) if rendering.first else by_row[rendering.row]
        if index is None:
            reason = f"there is no line '{rendering.first}'; this translation was joined to the one before"
            faults.append(Skipped(rendering.row, reason, rendering.text))
        previous = previous if index is None else index
        starts.setdefault(previous, []).append(rendering)
    return dict(sorted(starts.items()))


def _owners(lines: Sequence[Line], labels: _Labels, starts: dict[int, list[Rendering]]) -> list[int | None]:
    """For each line, the start of the translation that covers it."""
    owners: list[int | None] = [None] * len(lines)
    for start, limit in zip(starts, [*list(starts)[1:], len(lines)], strict=True):
        rendering = starts[start][-1]
        end = labels.find(rendering.last, start) if rendering.last else None if rendering.first else start
        end = limit - 1 if end is None else min(end, limit - 1)
        while not lines[end].number:
            end -= 1
        owners[start : end + 1] = [start] * (end + 1 - start)
    for start, renderings in starts.items():
        if not (renderings[0].first or renderings[0].last):
            _widen(lines, owners, start, " ".join(each.text for each in renderings))
    for index in range(1, len(lines)):  # A word that runs on to the next line keeps the two together.
        words = lines[index].text.partition(" ")[2].lstrip()
        if lines[index].number and runs_on(lines[index - 1].text.rstrip("_#?!]"), words):
            owners[index] = owners[index - 1] = owners[index] if owners[index - 1] is None else owners[index - 1]
    # A tag or note that adds no words goes with the line after it, or at the end with the line before.
    owner = owners[max(index for index, line in enumerate(lines) if line.number or normalize_source(line.text))]
    for index in reversed(range(len(lines))):
        if lines[index].number or normalize_source(lines[index].text):
            owner = owners[index]
        owners[index] = owner
    return owners


def _widen(lines: Sequence[Line], owners: list[int | None], start: int, translation: str) -> None:
    """Some editors put a sentence under its last line, or its first, and leave the others bare."""
    source = normalize_source(lines[start].text)
    if length_ratio(source, translation) < _TOO_LONG_FOR_ONE_LINE:
        return
    for step in (-1, 1):
        index = start + step
        while 0 <= index < len(lines) and owners[index] is None:
            wider = f"{source} {normalize_source(lines[index].text)}"
            if length_ratio(source, translation) * length_ratio(wider, translation) < 0.7:
                break
            source, owners[index], index = wider, start, index + step
