"""The files that a recipe imports and mines, each with a hash of its content."""

from pathlib import Path

from karum.errors import InputError
from karum.formats.sources import files_read_from
from karum.formats.table_editions import KEY_COLUMNS, NotImported, table_records
from karum.formats.tables import TABLE_FORMATS, read_table
from karum.pipeline.shelves import require_pdf_extra
from karum.pipeline.system.context import Context

Shelves = dict[str, dict[str, str]]  # For each path of the recipe, the hash of each of its files.


def imported(context: Context) -> Shelves:
    """Kaggle's test.csv lies among the files to import, and a new one must change nothing but the submission."""
    test = Path(context.system.translate.test).resolve()

    def is_test(path: Path) -> bool:
        return (path.resolve() == test or path.name.lower() == "test.csv") and _is_left_out(path)

    return {
        path: context.journal.hashes(each for each in files_read_from(Path(path)) if not is_test(each))
        for path in context.system.import_.paths
    }


def mined(context: Context) -> Shelves:
    if not context.system.mine.paths:
        return {}
    require_pdf_extra()
    from karum.mining.shelf import files_in

    return {path: context.journal.hashes(files_in(Path(path))) for path in context.system.mine.paths}


def require_minable(files: list[str]) -> None:
    for path in (each for each in map(Path, files) if each.suffix.lower() not in TABLE_FORMATS):
        from karum.mining.workers import open_volume

        try:
            open_volume(path)
        except InputError as error:
            raise InputError(f"{path}: {str(error).removeprefix(str(path)).lstrip(':, ')}") from None


def require_still_there(key: str, shelves: Shelves, added: list[str]) -> None:
    """A drive that is not mounted leaves an empty folder, which must not be taken for files that have been removed."""
    for folder in (path for path, files in shelves.items() if not files):
        if any(Path(each).is_relative_to(Path(folder).resolve()) and not Path(each).exists() for each in added):
            raise InputError(
                f"{key}: {folder} has none of the files that were added from it. Is it mounted? "
                f"To withdraw them from the corpus, take it out of {key}."
            )


def _is_left_out(path: Path) -> bool:
    try:
        if "line_start" in (table := read_table(path, KEY_COLUMNS)).columns:  # Any other would be read, with remarks.
            table_records(table)
    except InputError as error:
        return isinstance(error, NotImported)
    return False
