"""The files that steps write over. One that is stale or edited is renamed: never passed off as current, nor lost."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from karum.pipeline.system.steps import Journal

log = logging.getLogger(__name__)


class Outputs:
    def __init__(self, folder: Path, journal: Journal) -> None:
        self._folder, self._journal = folder, journal

    def fault(self, path: Path | None) -> str:
        """How it differs from what its step left, if it does."""
        if not path or (now := self._journal.contents(path)) == self._journal.written.get(self._name(path), []):
            return ""
        return f"{path} {'has been edited' if now else 'is missing'}"

    @contextmanager
    def writing(self, path: Path | None) -> Iterator[None]:
        if path and path.is_file() and self.fault(path):
            log.warning("%s is not as the run left it, and is kept as %s", path, _rename(path, "edited").name)
        if path:
            path.parent.mkdir(exist_ok=True)
        try:
            yield
        finally:  # A step may write, and then fail.
            if path:
                self._journal.written[self._name(path)] = self._journal.contents(path)
                self._journal.save()

    def keep_only(self, paths: Iterable[Path | None]) -> None:
        current = {self._name(path) for path in paths if path}
        for name in sorted(self._journal.written.keys() - current):
            if (path := self._folder / name).is_file():
                log.info("The recipe no longer makes %s; it is kept as %s.", path, _rename(path, "old").name)
            del self._journal.written[name]
        self._journal.save()

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def _rename(path: Path, mark: str) -> Path:
    """Within its folder, so that the paths in it still hold."""
    names = (path.with_stem(f"{path.stem}.{mark}-{number}") for number in count(1))
    return path.rename(next(each for each in names if not each.exists()))
