"""A step, and the journal of those that are done."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from karum.errors import InputError
from karum.formats.files import StrPath, open_output

JOURNAL = "steps.json"
Parts = dict[str, str]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(to_jsonable_python(value)).encode()).hexdigest()[:12]


def parts_of(basis: Mapping[str, object]) -> Parts:
    """A hash of each thing that a step rests on, so that the plan can say which has changed."""
    return {name: digest(value) for name, value in {**basis, "karum's version": version("karum")}.items()}


@dataclass(frozen=True, slots=True)
class Record:
    parts: Parts
    summary: str
    seconds: float
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Done:
    summary: str
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Step:
    """`basis` gives all that its result depends on, once the steps that it comes `after` are done.

    `lack` says what is wrong with a result that the journal has, if anything. `run` is given the step's last record.
    """

    name: str
    after: tuple[str, ...]
    basis: Callable[[], Mapping[str, object]]
    run: Callable[[Record | None], Done]
    lack: Callable[[], str] = str

    def reason_to_run(self, last: Record | None) -> str:
        if last is None:
            return "it has not been done"
        parts = parts_of(self.basis())
        changed = [name for name in parts | last.parts if parts.get(name) != last.parts.get(name)]
        return f"a change in {' and '.join(changed)}" if changed else self.lack()


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self.records: dict[str, Record] = {}
        self._files: dict[str, list[Any]] = {}
        self.load()

    def load(self) -> None:
        """One that can't be read is as good as none: each step is gone over, and finds what it has made before."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(self._path.read_bytes())
            self.records = {name: Record(**each) for name, each in stored["steps"].items()}
            self._files = dict(stored["files"])

    def save(self) -> None:
        steps = {name: asdict(each) for name, each in self.records.items()}
        with open_output(self._path) as file:
            json.dump({"steps": steps, "files": self._files}, file, indent=1)

    def hashes(self, files: Iterable[Path]) -> dict[str, str]:
        """By whole path. A file is read again only if its size or its times have changed."""
        return {str(path.resolve()): self._hash(path.resolve()) for path in files}

    def contents(self, *paths: StrPath) -> list[str]:
        """Of files and whole folders, wherever they lie. The empty path is none."""
        found = (each for path in filter(None, paths) for each in sorted([Path(path), *Path(path).rglob("*")]))
        return [self._hash(each.resolve()) for each in found if each.is_file()]

    def _hash(self, path: Path) -> str:
        try:
            facts = path.stat()
            stamp = [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]
            if self._files.get(str(path), [])[:-1] != stamp:
                with path.open("rb") as file:
                    self._files[str(path)] = [*stamp, hashlib.file_digest(file, "sha256").hexdigest()]
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return str(self._files[str(path)][-1])
