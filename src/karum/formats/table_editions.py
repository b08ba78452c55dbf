"""Read a table, or one of the Kaggle competition's files, as editions, lexicon entries or definitions."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from rapidfuzz.fuzz import ratio

from karum.errors import InputError
from karum.formats.records import (
    Author,
    Definition,
    Edition,
    LexiconEntry,
    Made,
    Passage,
    Record,
    Skipped,
    id_from_text,
)
from karum.formats.tables import Row, Table
from karum.notation import normalize_source, normalize_target
from karum.notation.characters import strip_accents
from karum.notation.limits import refusal

log = logging.getLogger(__name__)
_NAMING_COLUMNS = ("text_id", "oare_id", "text_uuid", "id")
KEY_COLUMNS = ("transliteration", "first_word_spelling", "lexeme", "definition")
_LABEL_COLUMNS = ("label", "display_name", "excavation_no")
_ALIAS_COLUMNS = ("excavation_no", "aliases", "alias", "cdli_id", "ebl_id", "museum_no", "publication_catalog")
_TEST_COLUMNS = {"id", "text_id", "line_start", "line_end", "transliteration"}
_WORD_TYPES = {each.lower(): each for each in ("word", "PN", "GN")}
# A spreadsheet takes a text that starts with - or = for a formula, and saves its failure in the text's place.
_FORMULA_ERRORS = ("#NAME?", "#VALUE!", "#REF!")
# What `export` adds to an origin, so that importing an export loses neither author nor period.
_ORIGIN_MARK = re.compile(r"\[(author|period) ([^\[\]]+)\]")
_LABEL_MARK = re.compile(rf"\[{Made.LABEL} by ([^\[\]]+)\]")
_LONGER_THAN_A_FORMULA = 100  # Characters.
_EXPORTED_ORIGIN = re.compile(r"[^;]+?:[0-9]+")


class NotImported(InputError):
    """A file that karum knows, and leaves out on purpose."""


def table_records(table: Table) -> Iterator[Record]:
    columns = set(table.columns)
    if columns >= _TEST_COLUMNS and not columns & {"translation", *_LABEL_COLUMNS, *_ALIAS_COLUMNS}:
        raise NotImported("it has the columns of the competition's test set")
    if {"text_uuid", "first_word_spelling"} <= columns:
        return _editions(table, anchored=True)
    if {"word", "definition"} <= columns and "transliteration" not in columns:
        return _dictionary(table)
    onomasticon = PurePath(table.name).stem.lower() == "onomasticon"
    if ({"form", "norm"} <= columns and "transliteration" not in columns) or onomasticon:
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
            kind = row.get("type") or "PN"
            yield LexiconEntry(_WORD_TYPES.get(kind.lower(), kind), spelling, reading, row.get("lexeme"))


def _dictionary(table: Table) -> Iterator[Record]:
    for row in table.rows:
        if row.fault or not row.get("word"):
            yield _skipped(row, row.fault or "no word")
        else:
            yield Definition(" ".join(row.get("word").split()), row.get("definition"), row.get("derived_from"))


def _editions(table: Table, anchored: bool) -> Iterator[Record]:
    tablets: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    all_rows = list(table.rows)
    named = any(row.get(*_NAMING_COLUMNS) for row in all_rows)
    for row in all_rows:
        version = _author(row), row.get("version")
        if fault := _fault(row, anchored, named):
            yield _skipped(row, fault)
        elif name := row.get(*_NAMING_COLUMNS, "label"):
            tablets[name, *version].append(row)
        else:
            text = normalize_source(row.get("transliteration")) + normalize_target(row.get("translation"))
            tablets.setdefault((id_from_text(text), *version), [row])
    for (text_id, author, _), rows in tablets.items():
        if anchored:
            rows.sort(key=lambda row: _integer(row.get("sentence_obj_in_text", "first_word_number")))
        for group in [rows] if anchored else _rival_editions(rows):
            labelled = _LABEL_MARK.search(group[0].get("origin")) if author == Author.MACHINE else None
            yield Edition(
                text_id,
                next((label for row in group if (label := row.get(*_LABEL_COLUMNS))), ""),
                table.name,
                tuple(map(_passage, group)),
                Author(author),
                _stated(group[0], "period"),
                tuple(dict.fromkeys(filter(None, (row.get(column) for row in group for column in _ALIAS_COLUMNS)))),
                made=Made.LABEL if labelled else Made.NOTHING,
                model=labelled[1] if labelled else "",
            )


def _rival_editions(rows: list[Row]) -> list[list[Row]]:
    """Rows that share a tablet are its sentences, unless they come from different places or all give the same text."""
    if len({row.get("translation") for row in rows}) > 1 and all(_one_text(rows[0], row) for row in rows[1:]):
        return [[row] for row in rows]
    by_origin = defaultdict(list)
    for row in rows:
        exported = _EXPORTED_ORIGIN.match(row.get("origin"))
        by_origin[exported and exported[0]].append(row)
    return list(by_origin.values())


def _one_text(*rows: Row) -> bool:
    first, second = (strip_accents(normalize_source(row.get("transliteration"))) for row in rows)
    return first == second or (len(first) > _LONGER_THAN_A_FORMULA and ratio(first, second) >= 92)


def _stated(row: Row, fact: str) -> str:
    return row.get(fact) or dict(_ORIGIN_MARK.findall(row.get("origin"))).get(fact, "")


def _author(row: Row) -> str:
    """Any name but `machine` and `user` is a scholar's."""
    author = _stated(row, "author").lower()
    return author if author in list(Author) else Author.SCHOLAR


def _fault(row: Row, anchored: bool, named: bool) -> str:
    if row.fault:
        return row.fault
    if named and not row.get(*_NAMING_COLUMNS, "label"):
        return "no id, though other rows have one; if it continues the row above, repeat that id"
    if not anchored and not row.get("transliteration"):
        return "no transliteration"
    for column in ("transliteration", "translation"):
        if row.get(column) in _FORMULA_ERRORS:
            return f"the {column} is a spreadsheet's error, {row.get(column)}; type it again after an apostrophe"
    return refusal(row.get("transliteration")) or refusal(row.get("translation"))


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
