"""A step, and the journal of those that are done."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from karum.errors import InputError
from karum.formats.files import StrPath, open_output

JOURNAL, SETTINGS = "steps.json", "its settings"
Parts = dict[str, str]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(to_jsonable_python(value)).encode()).hexdigest()[:12]


def parts_of(basis: Mapping[str, object]) -> Parts:
    """A hash of each thing that a step rests on, so that the plan can say which has changed."""
    return {name: digest(value) for name, value in {**basis, "karum's version": version("karum")}.items()}


@dataclass(frozen=True, slots=True)
class Record:
    """A step that was begun and not finished has no `parts`."""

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
    """Its result rests on what it is `given`, and on the `basis` that the steps leave which it comes `after`.

    `lack` says what is wrong with a result that the journal has, if anything. `writes` is the file that it writes over.
    """

    name: str
    given: Mapping[str, object]
    run: Callable[[], Done]
    basis: Callable[[], Mapping[str, object]] = dict
    lack: Callable[[], str] = str
    after: tuple[str, ...] = ()
    why: str = "it has not been done"
    writes: Path | None = None

    def parts(self) -> Parts:
        return parts_of({**self.given, **self.basis()})

    def reason_to_run(self, last: Record | None, *, ahead: bool = False) -> str:
        """`ahead` of the earlier steps, only what it is given can be judged."""
        if not (last and last.parts):
            return "it was not finished" if last else self.why
        parts = parts_of(self.given) if ahead else self.parts()
        changed = [name for name in parts if parts[name] != last.parts.get(name)]
        return f"a change in {' and '.join(changed)}" if changed else "" if ahead else self.lack()


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self.records: dict[str, Record] = {}
        self.written: dict[str, list[str]] = {}  # The contents of each output, as its step left it.
        self.corpus = ""  # From the run's folder.
        self._files: dict[str, list[Any]] = {}
        self.load()

    def load(self) -> None:
        """One that can't be read is as good as none: each step is gone over, and finds what it has made before."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(self._path.read_bytes())
            self.records = {name: Record(**each) for name, each in stored["steps"].items()}
            self._files, self.written = dict(stored["files"]), dict(stored["written"])
            self.corpus = str(stored["corpus"])

    def keep_only(self, steps: Iterable[str]) -> None:
        """Another step may write over what a step has left, while that one is out of the recipe."""
        self.records = {name: self.records[name] for name in steps if name in self.records}

    def begin(self, step: str) -> None:
        """If it is cut short, what the step had left before can't be trusted either."""
        if last := self.records.get(step):
            self.records[step] = replace(last, parts={})
            self.save()

    def save(self) -> None:
        steps = {name: asdict(each) for name, each in self.records.items()}
        with open_output(self._path) as file:
            json.dump(
                {"corpus": self.corpus, "steps": steps, "written": self.written, "files": self._files}, file, indent=1
            )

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
