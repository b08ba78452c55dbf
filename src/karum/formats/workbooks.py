"""xlsx workbooks. openpyxl is imported on use, since it is slow to load."""

import io
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from karum.errors import InputError
from karum.formats.files import replacing
from karum.notation.characters import SUPERSCRIPT_DIGITS

_LONGEST_XLSX_CELL = 32_767
_RAISED = str.maketrans("0123456789dfikm", SUPERSCRIPT_DIGITS + "ᵈᶠⁱᵏᵐ")


def read_sheets(name: str, content: bytes) -> dict[str, list[list[object]]]:
    from openpyxl import load_workbook

    try:
        workbook = load_workbook(io.BytesIO(content), data_only=True, rich_text=True)
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, OSError, SyntaxError):
        raise InputError(f"{name} is not an xlsx workbook, or is damaged") from None
    return {sheet.title: _sheet_rows(sheet) for sheet in workbook.worksheets}


def _sheet_rows(sheet: Any) -> list[list[object]]:
    rows = [list(map(_flatten, cells)) for cells in sheet.values]
    # A name that is merged down a column belongs to each row beside it. Texts are not repeated.
    for block in sheet.merged_cells.ranges:
        column = [row[block.min_col - 1] for row in rows[: block.min_row] if len(row) >= block.min_col]
        if not any("transl" in str(cell).lower() for cell in column[:30]):
            for row in rows[block.min_row : block.max_row]:
                row[block.min_col - 1] = column[-1]
    return rows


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
    with replacing(path) as draft:
        workbook.save(draft)
