"""CSV, TSV, xlsx and JSONL tables, read by column name."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from pathlib import Path
from typing import TYPE_CHECKING

from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, decoding, display_name, read_bytes, read_text, split_lines
from karum.formats.workbooks import read_sheets
from karum.notation.characters import composed

if TYPE_CHECKING:
    from _csv import Reader

TABLE_FORMATS = {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx", ".jsonl": "jsonl", ".ndjson": "jsonl"}
ID_COLUMNS = ("id", "text_id", "oare_id", "label")
_OTHER_FORMATS = {
    **dict.fromkeys([".xls", ".xlsb", ".xlsm", ".ods", ".numbers"], "xlsx or CSV"),
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf", ".pages"], "plain text in UTF-8"),
}
_HEADER_SEARCH_ROWS = 30
_FORMULA = re.compile(r"'*(?![-+][0-9]+$)[=+\-@\t\r]")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_NAME = re.compile(r"[\w./-]+")
_Records = Iterator[tuple[int, list[str]]]


class _Unparsed(list[str]):
    """A line with a stray quotation mark, as its only cell."""

    FAULT = (
        "a cell opens with a quotation mark that does not close at its end. "
        'Put the whole cell in quotation marks, and double those inside it ("").'
    )


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Mapping[str, str]
    fault: str = ""

    def get(self, *columns: str) -> str:
        """The first of these cells that holds something."""
        return next((cell for column in columns if (cell := self.cells.get(column, "").strip())), "")


@dataclass(frozen=True, slots=True)
class Table:
    """A header, and rows that can be read once. A malformed row carries its `fault`."""

    name: str
    format: str
    columns: Sequence[str]
    rows: Iterator[Row]

    def sound_rows(self) -> Iterator[Row]:
        """The rows, for work in which none may be skipped."""
        for row in self.rows:
            if row.fault:
                raise InputError(f"{self.name}, line {row.line}: {row.fault}")
            yield row

    def named_rows(self) -> Iterator[tuple[str, Row]]:
        """Each sound row with its id. A row's number stands in, marked where it could be taken for another's id."""
        prefix = "row-" * self.has_ids
        return ((row.get(*ID_COLUMNS) or f"{prefix}{number}", row) for number, row in enumerate(self.sound_rows(), 1))

    @property
    def has_ids(self) -> bool:
        return bool(set(ID_COLUMNS) & set(self.columns))


def read_table_or_text(path: StrPath, wanted: Sequence[str], encoding: str = DEFAULT_ENCODING) -> Table | str:
    """A table if the extension says so, or a header names one of the `wanted` columns; else the file's text."""
    name, suffix = display_name(path), Path(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{name}: karum does not read {suffix} files. Save it as {_OTHER_FORMATS[suffix]}.")
    declared = TABLE_FORMATS.get(suffix)
    if declared == "xlsx":
        table = _workbook(name, read_bytes(path), wanted)
    else:
        text = read_text(path, encoding)
        if declared == "jsonl" or (declared is None and _JSON.match(text)):
            table = _json_lines(name, text, wanted)
        elif suffix == ".atf":
            table = None
        else:
            table = _delimited(name, text, wanted, declared)
        if table is None and declared is None:
            return text
    if table is None:
        raise _no_column(name, wanted)
    return table


def read_table(path: StrPath, wanted: Sequence[str], encoding: str = DEFAULT_ENCODING) -> Table:
    table = read_table_or_text(path, wanted, encoding)
    if isinstance(table, str):
        raise _no_column(display_name(path), wanted)
    return table


def stream_table(path: Path, wanted: Sequence[str], encoding: str) -> Table:
    """A CSV or TSV file that is too large to hold. The first of the `wanted` columns marks its header."""

    def records() -> _Records:
        with decoding(path, encoding), path.open(encoding=encoding) as file:
            head = list(islice(file, _HEADER_SEARCH_ROWS))
            skipped, delimiter = _header_place(head, wanted, "csv") or (0, ",")
            reader, line = _reader(chain(head[skipped:], file), delimiter), skipped + 1
            try:
                for cells in reader:
                    yield line, cells
                    line = skipped + reader.line_num + 1
            except csv.Error:
                yield line, _Unparsed(["?"])

    if (table := _table(str(path), "csv", records(), wanted)) is None:
        raise _no_column(str(path), wanted)
    return table


def _no_column(name: str, wanted: Sequence[str]) -> InputError:
    return InputError(f"{name}: no column is named '{wanted[0]}'. A table needs a header row that names it.")


def _column_name(heading: str) -> str:
    return re.sub(r"[\s‐-―-]+", "_", heading.strip('\ufeff\u200b"“” \u00a0\t\r\n').lower())


def _cell_text(value: object) -> str:
    """None and NaN are empty cells."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or value != value else composed(str(value))


def _delimited(name: str, text: str, wanted: Sequence[str], declared: str | None) -> Table | None:
    head = text[:100_000].split("\n")[:_HEADER_SEARCH_ROWS]
    if (place := _header_place(head, wanted, declared)) is None:
        return None
    skipped, delimiter = place
    columns = [_column_name(cell) for cell in head[skipped].split(delimiter)]
    if declared is None and head[0] not in wanted and not (len(columns) > 1 and _looks_like_header(columns, skipped)):
        return None  # A heading, or a sentence that happens to hold the word.
    body = text.split("\n", skipped)[-1]
    records = _delimited_records(body, delimiter, skipped)
    return _table(name, declared or ("tsv" if delimiter == "\t" else "csv"), records, wanted)


def _header_place(head: Sequence[str], wanted: Sequence[str], declared: str | None) -> tuple[int, str] | None:
    """The header's line, and the separator."""
    splits = list(product(range(len(head)), "\t,;|" if declared == "tsv" else ",\t;|"))
    found = _find_header([head[line].split(delimiter) for line, delimiter in splits], wanted)
    return None if found is None else splits[found]


def _looks_like_header(columns: Sequence[str], line: int) -> bool:
    return bool({"transliteration", *ID_COLUMNS} & set(columns)) or (line == 0 and "_" not in "".join(columns))


def _delimited_records(body: str, delimiter: str, skipped: int) -> _Records:
    """After a record that can't be parsed, reading goes on from its second line."""
    lines = re.findall(r".*\n|.+", body)
    done = failed_at = 0
    while done < len(lines):
        # A cell that opens among the lines of a failed record, and is open at its line's end, would fail as that did.
        start, end = done, done + 1 if done < failed_at else len(lines)
        reader = _reader(map(lines.__getitem__, range(start, end)), delimiter)
        try:
            for cells in reader:
                yield (
                    skipped + done + 1,
                    [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells],
                )
                done = start + reader.line_num
        except csv.Error:
            yield skipped + done + 1, _Unparsed([lines[done]])
            done, failed_at = done + 1, max(failed_at, start + reader.line_num - 1)


def _reader(lines: Iterable[str], delimiter: str) -> "Reader":
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)


def _workbook(name: str, content: bytes, wanted: Sequence[str]) -> Table | None:
    tables = {}
    for title, rows in read_sheets(name, content).items():
        records = ((line, [_cell_text(cell) for cell in cells]) for line, cells in enumerate(rows, 1))
        if table := _table(name, "xlsx", records, wanted):
            tables[title] = table
    if len(tables) > 1:
        raise InputError(f"{name}: the sheets {', '.join(tables)} each hold a table. Save each as a file of its own.")
    return next(iter(tables.values()), None)


def _table(name: str, format: str, records: _Records, wanted: Sequence[str]) -> Table | None:
    head = list(islice(records, _HEADER_SEARCH_ROWS))
    found = _find_header([cells for _, cells in head], wanted)
    if found is None:
        return None
    line, headings = head[found]
    columns = [_column_name(heading) for heading in headings]
    for column in ("id", "text_id", "translation", *wanted):
        if columns.count(column) > 1:
            raise InputError(f"{name}, line {line}: two columns are named '{column}'")
    return Table(name, format, columns, _rows(columns, chain(head[found + 1 :], records), wanted))


def _find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> int | None:
    """The first row that names a wanted column. A lone "Transliteration" may be a title, so it comes last."""
    naming = [index for index, cells in enumerate(rows) if set(wanted) & set(map(_column_name, cells))]
    return min(naming, key=lambda index: sum(bool(cell.strip()) for cell in rows[index]) == 1, default=None)


def _rows(columns: list[str], records: _Records, wanted: Sequence[str]) -> Iterator[Row]:
    for line, cells in records:
        # In a table of one column, a blank line is no row, but `""` is one with an empty cell.
        blank = not "".join(cells).strip() and not (len(columns) == 1 and cells == [""])
        if blank or (columns[-1] in cells[-1].lower() and list(map(_column_name, cells)) == columns):
            continue
        fault = ""
        if isinstance(cells, _Unparsed):
            fault = _Unparsed.FAULT
        elif "".join(cells[len(columns) :]).strip():
            fault = f"{len(cells)} cells under {len(columns)} headings; a cell that holds the separator needs quotes"
        elif len(cells) == 1 < len(columns) and columns[0] not in wanted and not _NAME.fullmatch(cells[0].strip()):
            fault = f"one cell under {len(columns)} headings; it is a note, or has another separator than the header"
        yield Row(line, dict(zip(columns, map(_cell_text, cells), strict=False)), fault)


def _json_lines(name: str, text: str, wanted: Sequence[str]) -> Table | None:
    def rows() -> Iterator[Row]:
        return (_json_row(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip())

    columns = list(dict.fromkeys(column for row in rows() for column in row.cells))
    if not columns and (first := next(rows(), None)) and first.fault:
        raise InputError(f"{name}, line {first.line}: {first.fault}")
    return Table(name, "jsonl", columns, rows()) if set(wanted) & set(columns) else None


def _json_row(number: int, line: str) -> Row:
    try:
        record = json.loads(line)
        cells = {_column_name(key): _cell_text(value) for key, value in record.items()}
        "".join(cells.values()).encode()
    except (ValueError, AttributeError, RecursionError):
        return Row(number, {}, "not a JSON object; JSONL has one whole object on each line")
    for key, value in record.items():
        if _column_name(key) in ("transliteration", "translation") and isinstance(value, list | dict):
            return Row(number, cells, f"'{key}' must be a string")
    return Row(number, cells)


def escape_formula(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. The readers here undo it."""
    return "'" + cell if _FORMULA.match(cell) else cell
