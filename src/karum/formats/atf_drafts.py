"""Write drafts as ATF: the user's own rows untouched, and each draft under the line on which its sentence ends."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Protocol

from karum.formats.atf import MACHINE_MARK, Atf, Entry, is_draft
from karum.formats.atf_editions import place_of
from karum.formats.records import Author
from karum.notation import normalize_source

_CORRECTION_MARK = "[correction] "


class Drafted(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def translation(self) -> str: ...
    @property
    def warnings(self) -> tuple[str, ...]: ...
    @property
    def author(self) -> Author: ...


def annotated(atf: Atf, drafts: Iterable[Sequence[Drafted]]) -> Iterator[str]:
    """`drafts` has the sentences of each entry. An earlier draft stays, since the user may have corrected it."""
    added: dict[int, list[str]] = {}
    for entry, sentences in zip(atf.entries, drafts, strict=True):
        # A line can have one English translation, and that is the editor's.
        is_translated = any(each.language == "en" and each.text for each in entry.renderings)
        for line, rows in _rows_under_lines(entry, sentences).items():
            end = _end_of_line(atf.rows, line)
            earlier = set(map(_wording, atf.rows[line:end]))
            rows = [each for each in rows if _wording(each) not in earlier]
            added[end] = list(map(_as_note, rows)) if is_translated or any(map(is_draft, atf.rows[line:end])) else rows
    for number, row in enumerate(atf.rows, 1):
        yield row
        yield from added.get(number, ())


def _wording(row: str) -> str:
    return row.partition(":")[2].strip().removeprefix(_CORRECTION_MARK)


def _as_note(row: str) -> str:
    """Among notes, the user's translation must say what it is."""
    return f"#note: {_CORRECTION_MARK * (not is_draft(row))}{_wording(row)}"


def new_entry(number: int, name: str, sentences: Sequence[Drafted]) -> Iterator[str]:
    """For a text that did not come as ATF: a line for each sentence, in karum's notation."""
    yield f"&X{number:06} = {' '.join(name.split())}"
    for line, sentence in enumerate(sentences, 1):
        normal, written = normalize_source(sentence.source).replace("<gap>", "[...]"), " ".join(sentence.source.split())
        yield f"{line}. {normal}"
        if written != normal:
            yield f"#note: [as written] {written}"
        yield from _draft_rows("", [sentence])
    yield ""


def _rows_under_lines(entry: Entry, sentences: Sequence[Drafted]) -> dict[int, list[str]]:
    text = entry.text
    ends = accumulate(len(line.text) + 1 for line in entry.lines)
    spans = [(end - len(line.text) - 1, end - 1, line) for line, end in zip(entry.lines, ends, strict=True)]
    numbered = [span for span in spans if span[2].number]
    groups: dict[int, list[Drafted]] = defaultdict(list)
    firsts: dict[int, int] = {}
    position = 0
    for sentence in sentences:
        start = max(position, text.find(sentence.source, position))
        position = start + len(sentence.source)
        last = max((index for index, span in enumerate(numbered) if span[0] < position), default=0)
        firsts.setdefault(last, next((index for index, span in enumerate(numbered[:last]) if span[1] > start), last))
        groups[last].append(sentence)
    return {
        numbered[last][2].row: list(
            _draft_rows(f", {place_of([span[2] for span in numbered[firsts[last] : last + 1]])}", group)
        )
        for last, group in groups.items()
    }


def _draft_rows(place: str, sentences: Sequence[Drafted]) -> Iterator[str]:
    """Only the user's own translation goes unmarked."""
    drafted = [each.author == Author.MACHINE for each in sentences]
    mark = f"{MACHINE_MARK}{' in part' * (not all(drafted))}{place}] " * any(drafted)
    yield f"#tr.en: {mark}{' '.join(each.translation for each in sentences)}"
    yield from (f"#note: {MACHINE_MARK}, warning] {warning}" for each in sentences for warning in each.warnings)


def _end_of_line(rows: Sequence[str], number: int) -> int:
    """The last row that belongs to the line in row `number`: its continuations, lemmata and notes."""
    while number < len(rows) and (row := rows[number]).strip():
        continues = row[0].isspace() and row.lstrip()[0] not in "@$&0123456789"
        if not (continues or row.startswith(("#", ">>", "==", "=:"))):
            break
        number += 1
    return number
