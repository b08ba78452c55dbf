"""The files to be mined. One that can't be read is named and skipped."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import StrPath
from karum.mining import publications
from karum.mining.pages import Page
from karum.mining.reading import IMAGES, Method
from karum.mining.workers import Cluster, Cores, Reader, Volume, open_volume

log = logging.getLogger(__name__)
_TABLES = (".csv", ".tsv")


class Shelf:
    def __init__(
        self,
        paths: Sequence[StrPath],
        workers: Cores | Cluster,
        method: Method,
        cache: Path | None,
        encoding: str,
    ) -> None:
        self._profile, self._encoding = method.profile, encoding
        self.failures: list[tuple[str, str]] = []
        self.paths: list[Path] = []
        self._volumes: dict[Path, Volume] = {}
        found = {path.resolve(): path for given in paths for path in _files_in(Path(given))}
        if not found:
            raise InputError("nothing to mine: give PDFs, page images, publications.csv, or a folder that holds some")
        for path in found.values():
            with self.guarding(path):
                path.stat()
                if path.suffix.lower() not in _TABLES:
                    self._volumes[path] = open_volume(path)
                self.paths.append(path)
        self.pdf_pages = sum(each.pages for each in self._volumes.values())
        self._reader = Reader(self._volumes.values(), workers, method, cache)

    @property
    def cached_pages(self) -> int:
        return self._reader.cached_pages

    def documents(self, path: Path) -> Iterator[tuple[str, Iterator[Page]]]:
        """A table's publications by name; any other file is one document, with the empty name."""
        if path in self._volumes:
            yield "", self._reader.pages(self._volumes[path])
        else:
            yield from publications.documents(path, self._encoding, self._profile)

    @contextmanager
    def guarding(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (InputError, FileNotFoundError, PermissionError) as error:
            reason = str(getattr(error, "strerror", None) or error).removeprefix(str(path)).lstrip(":, ")
            log.warning("%s: skipped: %s", path, reason)
            self.failures.append((str(path), reason))


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        each
        for each in sorted(path.rglob("*"))
        if each.suffix.lower() in (".pdf", *IMAGES) or each.name.lower() == "publications.csv"
        if each.is_file() and not any(part.startswith(".") for part in each.relative_to(path).parts)
    ]
