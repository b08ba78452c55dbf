"""Read a table, or one of the Kaggle competition's files, as editions and lexicon entries."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import StrPath
from karum.formats.records import Edition, LexiconEntry, Passage, Skipped
from karum.formats.tables import Row, Table, read_table
from karum.notation import normalize_source, normalize_target
from karum.notation.limits import refusal

log = logging.getLogger(__name__)
_NAMING_COLUMNS = ("text_id", "oare_id", "text_uuid", "id")
Record = Edition | LexiconEntry | Skipped

_NOT_IMPORTED = {
    "sample_submission.csv": "it is the competition's example of output",
    "publications.csv": "karum does not read page text yet",
    "ebl_dictionary.csv": "karum does not use definitions yet",
    "bibliography.csv": "it holds no tablets",
    "resources.csv": "it holds no tablets",
}


class NotImported(InputError):
    """A file that karum knows, and leaves out on purpose."""


def read_records(path: StrPath, encoding: str) -> Iterator[Record]:
    file_name = Path(path).name.lower()
    if file_name in _NOT_IMPORTED:
        raise NotImported(f"{path} is not imported: {_NOT_IMPORTED[file_name]}")
    table = read_table(path, ["transliteration", "first_word_spelling", "lexeme"], encoding)
    columns = set(table.columns)
    if columns == {"id", "text_id", "line_start", "line_end", "transliteration"}:
        raise NotImported(f"{table.name} is not imported: it has the columns of the competition's test set")
    if {"text_uuid", "first_word_spelling"} <= columns:
        return _editions(table, anchored=True)
    if ({"form", "norm"} <= columns and "transliteration" not in columns) or file_name == "onomasticon.csv":
        return _lexicon(table)
    if "transliteration" not in columns:
        raise InputError(f"{table.name}: no column is named 'transliteration'")
    if "translation" not in columns:
        log.info("%s has no column named 'translation', so its tablets are imported untranslated", table.name)
    return _editions(table, anchored=False)


def _skipped(row: Row, reason: str) -> Skipped:
    return Skipped(row.line, reason, json.dumps(row.cells, ensure_ascii=False))


def _lexicon(table: Table) -> Iterator[Record]:
    for row in table.rows:
        spelling, reading = row.get("form", "transliteration"), row.get("norm", "translation")
        if row.fault or not (spelling and reading):
            yield _skipped(row, row.fault or "no spelling, or no reading")
        else:
            yield LexiconEntry(row.get("type") or "PN", spelling, reading, row.get("lexeme"))


def _editions(table: Table, anchored: bool) -> Iterator[Record]:
    tablets: dict[str, list[Row]] = defaultdict(list)
    all_rows = list(table.rows)
    named = any(row.get(*_NAMING_COLUMNS) for row in all_rows)
    for row in all_rows:
        if fault := _fault(row, anchored, named):
            yield _skipped(row, fault)
        elif name := row.get(*_NAMING_COLUMNS, "label"):
            tablets[name].append(row)
        else:
            tablets.setdefault(_name_by_text(row), [row])
    for text_id, rows in tablets.items():
        if anchored:
            rows.sort(key=lambda row: _integer(row.get("sentence_obj_in_text", "first_word_number")))
        label = next((label for row in rows if (label := row.get("label", "display_name", "excavation_no"))), "")
        yield Edition(text_id, label, table.name, tuple(map(_passage, rows)))


def _fault(row: Row, anchored: bool, named: bool) -> str:
    if row.fault:
        return row.fault
    if named and not row.get(*_NAMING_COLUMNS, "label"):
        return "no id, though other rows have one; if it continues the row above, repeat that id"
    if not anchored and not row.get("transliteration"):
        return "no transliteration"
    return refusal(row.get("transliteration")) or refusal(row.get("translation"))


def _name_by_text(row: Row) -> str:
    """A name that a second import of the row finds again."""
    text = normalize_source(row.get("transliteration")) + normalize_target(row.get("translation"))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _passage(row: Row) -> Passage:
    return Passage(
        row.line,
        row.get("transliteration"),
        row.get("translation"),
        row.get("language"),
        row.get("first_word_spelling"),
        _integer(row.get("first_word_number")),
    )


def _integer(cell: str) -> int:
    whole = cell.partition(".")[0]
    return int(whole) if whole.isdecimal() and len(whole) < 10 else 0
