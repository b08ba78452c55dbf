"""xlsx workbooks. openpyxl is imported on use, since it is slow to load."""

import io
import warnings
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from karum.errors import InputError
from karum.formats.files import replacing
from karum.notation.characters import SUPERSCRIPT_DIGITS

MAX_UNPACKED = 100_000_000  # Bytes.
MAX_TAGS = 5_000_000  # A filled cell takes about eight.
MAX_CELLS = 20_000_000  # With the empty ones among them.
_ADVICE = "Save it as CSV."
# zipfile, the XML parser and openpyxl raise all of these.
_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, OSError, SyntaxError, RuntimeError)
_Cells = dict[int, dict[int, object]]  # By row and column, from 1.
_LONGEST_XLSX_CELL = 32_767
_RAISED = str.maketrans("0123456789dfikm", SUPERSCRIPT_DIGITS + "ᵈᶠⁱᵏᵐ")


def read_sheets(name: str, content: bytes) -> dict[str, Iterator[list[object]]]:
    """Each sheet's rows, up to the last cell that holds something."""
    try:
        _check_size(content)
        sheets = dict(_filled_sheets(content))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except _DAMAGE:
        raise InputError(f"{name} is not an xlsx workbook, or is damaged or encrypted") from None
    return {title: _rows(cells) for title, cells in sheets.items()}


def _check_size(content: bytes) -> None:
    """A small archive can unpack to any size. zipfile holds each member to the size that it declares."""
    with ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if sum(each.file_size for each in members) > MAX_UNPACKED:
            raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED // 10**6} MB. {_ADVICE}")
        if sum(archive.read(each).count(b"<") for each in members if each.filename.endswith(".xml")) > MAX_TAGS:
            raise InputError(f"it has more than the limit of {MAX_TAGS:,} XML tags. {_ADVICE}")


def _filled_sheets(content: bytes) -> Iterator[tuple[str, _Cells]]:
    from openpyxl import load_workbook
    from openpyxl.utils import get_column_letter

    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions, which hold no text.
        workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=True, rich_text=True, keep_links=False)
        parsed = [(sheet.title, *_parse(workbook, sheet)) for sheet in workbook.worksheets]
    area = 0
    for title, cells, merged in parsed:
        height, width = _extent(cells)
        area += height * width + sum(max(0, min(each.max_row, height) - each.min_row) for each in merged)
        if area > MAX_CELLS:
            corner = f"{get_column_letter(width)}{height}"
            raise InputError(
                f"the sheet {title} reaches to {corner}, and the limit is {MAX_CELLS:,} cells. "
                "Delete what stands far from the table, or save it as CSV."
            )
        _fill_merged(cells, merged)
        yield title, cells


def _parse(workbook: Any, sheet: Any) -> tuple[_Cells, list[Any]]:
    """openpyxl's own sheets either lose raised text and merges, or make an object of every empty cell in them."""
    from openpyxl.worksheet._reader import WorkSheetParser

    cells: _Cells = {}
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, workbook.epoch, workbook._date_formats, rich_text=True
        )
        for _, row in parser.parse():
            for cell in row:
                if cell["value"] is not None:
                    cells.setdefault(cell["row"], {})[cell["column"]] = _flatten(cell["value"])
    return cells, list(parser.merged_cells.mergeCell) if parser.merged_cells else []


def _extent(cells: _Cells) -> tuple[int, int]:
    return max(cells, default=0), max(map(max, cells.values()), default=0)


def _fill_merged(cells: _Cells, merged: Sequence[Any]) -> None:
    """A name that is merged down a column belongs to each row beside it. Texts are not repeated."""
    height = max(cells, default=0)
    for block in merged:
        above = [cells.get(row, {}).get(block.min_col) for row in range(1, min(block.min_row, 30) + 1)]
        is_text = any("transl" in str(cell).lower() for cell in above)
        name = None if is_text else cells.get(block.min_row, {}).get(block.min_col)
        for row in range(block.min_row + 1, min(block.max_row, height) + 1):
            if name is not None or row in cells:
                cells.setdefault(row, {})[block.min_col] = name


def _rows(cells: _Cells) -> Iterator[list[object]]:
    height, width = _extent(cells)
    columns = range(1, width + 1)
    # An empty row counts only in a table of one column.
    return (
        list(map(cells[row].get, columns)) if row in cells else [None] * (width == 1) for row in range(1, height + 1)
    )


def _flatten(value: object) -> object:
    """Formatted text comes as a list of runs. Raised ones are line numbers and determinatives, and stay raised."""
    from openpyxl.utils.escape import unescape

    text = "".join(map(_run_text, value)) if isinstance(value, list) else value
    return unescape(text).replace("\r\n", "\n") if isinstance(text, str) else text


def _run_text(run: Any) -> str:
    raised = not isinstance(run, str) and run.font.vertAlign == "superscript"
    return str(run).translate(_RAISED) if raised else str(run)


def write_workbook(rows: Sequence[Sequence[str]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook()
    for line, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            if len(text) > _LONGEST_XLSX_CELL or ILLEGAL_CHARACTERS_RE.search(text):
                raise InputError(f"row {line} is too long for xlsx, or holds a control character. Write CSV instead.")
            workbook.active.cell(line, column, text).data_type = "s"  # Text, even if it starts with =.
    workbook.save(content := io.BytesIO())  # openpyxl prints a traceback if the disk fills while it writes.
    with replacing(path) as draft:
        draft.write_bytes(content.getvalue())
