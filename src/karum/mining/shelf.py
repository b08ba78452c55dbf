"""The files to be mined. One that can't be read is named and skipped."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import StrPath
from karum.mining import publications
from karum.mining.pages import Line, Page
from karum.mining.reading import Method, is_image
from karum.mining.series import series_among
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
        found = {path.resolve(): path for given in paths for path in files_in(Path(given))}
        if not found:
            raise InputError("nothing to mine: give PDFs, page images, publications.csv, or a folder that holds some")
        for path in found.values():
            with self.guarding(path):
                path.stat()
                if path.suffix.lower() not in _TABLES:
                    self._volumes[path] = open_volume(path)
                self.paths.append(path)
        self._series = series_among(path for path, each in self._volumes.items() if each.pages == 1 and is_image(path))
        named = {path: pattern for pattern, files in self._series.items() for path in files.values()}
        self.paths = list(dict.fromkeys(named.get(path, path) for path in self.paths))
        in_order = [each for path in self.paths for each in self._series.get(path, {0: path}).values()]
        self.known_pages = sum(each.pages for each in self._volumes.values())  # A table's are not counted ahead.
        self._reader = Reader(
            [self._volumes[each] for each in in_order if each in self._volumes], workers, method, cache
        )

    @property
    def cached_pages(self) -> int:
        return self._reader.cached_pages

    def documents(self, path: Path) -> Iterator[tuple[str, Iterator[Page]]]:
        """A table's publications by name; any other file is one document, with the empty name."""
        if path in self._volumes:
            yield "", self._reader.pages(self._volumes[path])
        elif path in self._series:
            yield "", self._pages_of(self._series[path])
        else:
            yield from publications.documents(path, self._encoding, self._profile)

    def pages(self) -> Iterator[tuple[str, Page]]:
        """Of all files, each with its publication's name or else its file's."""
        for path in self.paths:
            with self.guarding(path):
                for name, pages in self.documents(path):
                    yield from ((name or str(path), page) for page in pages)

    def locate(self, path: Path, number: int) -> tuple[Path, int]:
        """The file that holds a document's page, and its index there."""
        return (self._series[path][number], 0) if path in self._series else (path, number - 1)

    def _pages_of(self, files: dict[int, Path]) -> Iterator[Page]:
        for number, path in files.items():
            with self.guarding(path):
                for page in self._reader.pages(self._volumes[path]):
                    yield replace(page, number=number, lines=[Line(number, each.y, each.words) for each in page.lines])

    @contextmanager
    def guarding(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (InputError, FileNotFoundError, PermissionError) as error:
            reason = str(getattr(error, "strerror", None) or error).removeprefix(str(path)).lstrip(":, ")
            log.warning("%s: skipped: %s", path, reason)
            self.failures.append((str(path), reason))


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        each
        for each in sorted(path.rglob("*"))
        if each.suffix.lower() == ".pdf" or is_image(each) or each.name.lower() == "publications.csv"
        if each.is_file() and not any(part.startswith(".") for part in each.relative_to(path).parts)
    ]
