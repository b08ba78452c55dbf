"""Files that come from a browser, with a name and no place."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from threading import get_ident
from typing import BinaryIO

from karum.corpus.importing import add_files
from karum.errors import InputError
from karum.formats.sources import read_sources
from karum.formats.tables import Table, read_table_or_text
from karum.formats.texts import plain_texts
from karum.notation.rules import Rules

Uploads = Mapping[str, BinaryIO]
_MOST_NOTES = 20


@contextmanager
def _unpacked(uploads: Uploads) -> Iterator[Path]:
    """A scratch folder with the files, which errors don't speak of."""
    with TemporaryDirectory() as scratch:
        for name, content in uploads.items():
            try:
                with Path(scratch, PureWindowsPath(name).name).open("xb") as file:
                    copyfileobj(content, file)
            except (OSError, ValueError) as error:
                raise InputError(f"{name}: {getattr(error, 'strerror', error)}") from None
        try:
            yield Path(scratch)
        except InputError as error:
            raise InputError(_without_folders(str(error), Path(scratch))) from None


def _without_folders(message: str, *folders: Path) -> str:
    for folder in folders:
        message = message.replace(str(folder / "x")[:-1], "")
    return message


def text_of(uploads: Uploads, encoding: str) -> str:
    """Plain text and ATF as they stand, and a table's transliterations with a blank line between them."""
    with _unpacked(uploads) as folder:
        texts = [_text_in(path, encoding) for path in sorted(folder.iterdir())]
    joined = "\n\n".join(filter(None, texts))
    if len(texts) > 1 and _tablets(joined) != [each for text in texts for each in _tablets(text)]:
        raise InputError("these files' tablets would run together, as plain text does after ATF; open one at a time")
    return joined


def _text_in(path: Path, encoding: str) -> str:
    content = read_table_or_text(path, ["transliteration"], encoding)
    if not isinstance(content, Table):
        return content.strip("\n")
    cells = (row.get("transliteration").split("\n") for row in content.sound_rows())
    return "\n\n".join(filter(None, ("\n".join(filter(str.strip, lines)) for lines in cells)))


def _tablets(text: str) -> list[str]:
    return [each.content for each in plain_texts("the text", text, lines=False).texts]


def import_uploads(uploads: Uploads, corpus: Path, encoding: str, rules: Rules) -> tuple[str, list[str]]:
    """The report, and what `karum import` would have said on its way. The files count as lying beside the corpus."""
    home = corpus.resolve().parent
    with _unpacked(uploads) as folder, _noting() as notes:
        files = [(home / Path(path).name, records) for path, records in read_sources([folder], encoding)]
        if not files:
            reasons = "".join(f" {note.getMessage()}." for note in notes[:3])
            raise InputError(f"nothing to import: give tables or ATF. `karum mine` reads PDFs and scans.{reasons}")
        report = add_files(list(files), corpus, None, rules)
    telling = [each for each in notes if each.levelno >= logging.WARNING or each.name != add_files.__module__]
    shown = [_without_folders(each.getMessage(), folder, home) for each in telling[:_MOST_NOTES]]
    return str(report), shown + [f"and {len(telling) - len(shown):,} more"] * (len(telling) > len(shown))


@contextmanager
def _noting() -> Iterator[list[logging.LogRecord]]:
    notes, thread = list[logging.LogRecord](), get_ident()

    class Noter(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                notes.append(record)

    logging.getLogger("karum").addHandler(noter := Noter())
    try:
        yield notes
    finally:
        logging.getLogger("karum").removeHandler(noter)
