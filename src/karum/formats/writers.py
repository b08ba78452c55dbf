"""Write records as CSV, TSV, xlsx or JSONL."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from karum.errors import InputError
from karum.formats.files import StrPath, open_output
from karum.formats.tables import TABLE_FORMATS, escape_formula
from karum.formats.workbooks import write_workbook

TABLES = ("csv", "tsv", "xlsx", "jsonl")
Record = Mapping[str, object]


def output_format(asked: str | None, out: StrPath | None, default: str, allowed: Sequence[str] = TABLES) -> str:
    """The format asked for, else that of `out`'s extension, else the default."""
    to_stdout = out is None or str(out) == "-"
    by_extension = {**TABLE_FORMATS, ".txt": "text", ".atf": "atf", ".html": "html", ".htm": "html"}.get(
        Path(out or "").suffix.lower()
    )
    format = asked or by_extension or ("csv" if default == "xlsx" else default)
    if format not in allowed:
        raise InputError(f"cannot write the format '{format}'; choose one of {', '.join(allowed)}")
    if format == "xlsx" and to_stdout:
        raise InputError("xlsx needs a file: add --out")
    return format


def write_records(records: Iterable[Record], columns: Sequence[str], format: str, out: StrPath | None) -> None:
    """JSONL gets each whole record; the others get `columns`."""
    rows = ([str(record[column]) for column in columns] for record in records)
    if format == "xlsx":
        write_workbook([columns, *rows], Path(out or ""))
        return
    with open_output(out) as stream:
        if format == "jsonl":
            write_json_lines(stream, records)
        else:
            write_rows(stream, chain([columns], rows), "\t" if format == "tsv" else ",")


def write_rows(stream: TextIO, rows: Iterable[Sequence[str]], delimiter: str = ",") -> None:
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(map(escape_formula, row) for row in rows)


def write_json_lines(stream: TextIO, records: Iterable[Record]) -> None:
    stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
