"""Find out what kind of file a path is, and read its records."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from karum.errors import InputError
from karum.formats import parallel
from karum.formats.atf import is_atf
from karum.formats.atf_editions import atf_records
from karum.formats.files import StrPath, display_name
from karum.formats.records import Record
from karum.formats.table_editions import KEY_COLUMNS, NotImported, table_records
from karum.formats.tables import TABLE_FORMATS, Table, read_table_or_text

log = logging.getLogger(__name__)
_IN_FOLDERS = (*TABLE_FORMATS, *parallel.SUFFIXES, ".atf", ".txt")
_NOT_IMPORTED = {
    "sample_submission.csv": "it is the competition's example of output",
    "publications.csv": "it holds the text of pages, which `karum mine` reads",
    "bibliography.csv": "it holds no tablets",
    "resources.csv": "it holds no tablets",
}


def read_sources(paths: Iterable[StrPath], encoding: str) -> Iterator[tuple[StrPath, list[Record]]]:
    """Each file with its records. A folder stands for the files in it that karum can read."""
    seen: set[StrPath] = set()
    for given in paths:
        in_folder = Path(given).is_dir()
        for path in _files_in(Path(given)) if in_folder else [given]:
            if Path(path).suffix.lower() in parallel.SUFFIXES:
                path = parallel.parallel_files(Path(path))[0]
            if path not in seen:
                seen.add(path)
                try:
                    yield path, list(_records(path, encoding, in_folder))
                except NotImported as notice:
                    log.info("%s is not imported: %s", display_name(path), notice)


def files_read_from(path: Path) -> list[Path]:
    """All that bear on what an import of this file or folder adds."""
    if path.is_dir():
        return [each for each in sorted(path.iterdir()) if _is_listed(each) and each.name.lower() not in _NOT_IMPORTED]
    return list(parallel.parallel_files(path)) if path.suffix.lower() in parallel.SUFFIXES else [path]


def _is_listed(path: Path) -> bool:
    """Hidden files, and the lock files of open workbooks, hold no tablets."""
    return path.suffix.lower() in _IN_FOLDERS and not path.name.startswith((".", "~$")) and not path.is_dir()


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.name.startswith("."):
            log.info("%s is not imported: name a folder within a folder by itself", path)
            continue
        if _is_listed(path):
            if path.suffix.lower() not in parallel.SUFFIXES or all(map(Path.exists, parallel.parallel_files(path))):
                yield path
            else:
                log.info("%s is not imported: it needs both a .tr and an .en file", path)


def _records(path: StrPath, encoding: str, in_folder: bool) -> Iterator[Record]:
    if reason := _NOT_IMPORTED.get(Path(path).name.lower()):
        raise NotImported(reason)
    if Path(path).suffix.lower() in parallel.SUFFIXES:
        return parallel.parallel_records(Path(path), encoding)
    maybe_notes = in_folder and Path(path).suffix.lower() == ".txt"
    try:
        content = read_table_or_text(path, KEY_COLUMNS, encoding)
    except InputError as error:
        raise (NotImported(error) if maybe_notes else error) from None
    if isinstance(content, Table):
        return table_records(content)
    if is_atf(path, content, or_nothing=True):
        return atf_records(display_name(path), content)
    reason = "it is not ATF, and no column is named 'transliteration'"
    raise NotImported(reason) if maybe_notes else InputError(f"{display_name(path)}: {reason}")
