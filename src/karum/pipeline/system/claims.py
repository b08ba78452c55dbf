"""Which runs have put which files into a corpus, and what a run must take out of it again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict
from uuid import uuid4

from karum.corpus.ledger import Ledger
from karum.formats.parallel import SUFFIXES, parallel_files
from karum.mining.series import series_of

_FILES, _ANY, _WITHDRAWALS = "files", "any", "withdrawals"


class _Claim(TypedDict):
    content: str
    settings: str
    runs: list[str]


@dataclass(slots=True)
class Changes:
    """Files that have `moved`, are `stale`, or are `left` to other runs; and the steps whose `renderings` are stale."""

    moved: dict[str, str] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    renderings: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(str(self))

    def __str__(self) -> str:
        kinds = {
            "changed, with other settings, or no longer in the recipe": [*self.stale, *self.renderings],
            "left to another run": self.left,
            "moved": list(self.moved),
        }
        return "; ".join(f"{kind}: {_some(paths)}" for kind, paths in kinds.items() if paths)


class Claims:
    """`files` has each one's content and settings; `renderings` each step's settings, or None if it is not wanted.

    A file that the user had added before any run did is never claimed, and so never withdrawn.
    """

    def __init__(
        self, out: Path, corpus: Path, files: Mapping[str, tuple[str, str]], renderings: Mapping[str, str | None]
    ) -> None:
        self._home, self._files, self._renderings = corpus.resolve().parent, files, renderings
        # The name stays the same when the folder that holds both is moved.
        folder = out.resolve()
        self._run = str(folder.relative_to(self._home) if folder.is_relative_to(self._home) else folder)

    def key(self, step: str) -> str:
        """Of this run's note on a step."""
        return f"{step} for {self._run}"

    def own(self, store: Ledger) -> list[str]:
        return [path for path, claim in store.note(_FILES).items() if self._run in claim["runs"]]

    def claim(self, store: Ledger, paths: Iterable[str]) -> None:
        claims: dict[str, _Claim] = store.note(_FILES)
        users = _users_own(store, claims)
        for path in (each for each in paths if users.isdisjoint(_names(each))):
            runs = claims[path]["runs"] if path in claims else []
            content, settings = self._files[path]
            claims[path] = _Claim(content=content, settings=settings, runs=sorted({*runs, self._run}))
        store.set_note(_FILES, claims)

    def changes(self, store: Ledger) -> Changes:
        claims: dict[str, _Claim] = store.note(_FILES)
        changes, users = Changes(), _users_own(store, claims)
        places = {
            (Path(path).name, content): path
            for path, (content, _) in self._files.items()
            if users.isdisjoint(_names(path))
        }
        for path, claim in claims.items():
            is_own = self._run in claim["runs"]
            is_shared = any((self._home / run).exists() for run in claim["runs"] if run != self._run)
            place = path if path in self._files else places.get((Path(path).name, claim["content"]))
            if place and place != path and (not Path(path).exists() or (is_own and not is_shared)):
                changes.moved[path] = place
                path = place
            if path in self._files:
                changes.stale += [path] * (self._files[path] != (claim["content"], claim["settings"]))
            elif is_own:
                (changes.left if is_shared else changes.stale).append(path)
        for step, settings in self._renderings.items():
            changes.renderings += [step] * (store.note(self.key(step)).get("settings", settings) != settings)
        return changes

    def withdraw(self, store: Ledger) -> Changes:
        claims: dict[str, _Claim] = store.note(_FILES)
        changes = self.changes(store)
        for old, new in changes.moved.items():
            moved = claims.pop(old)
            claim = claims.setdefault(new, moved)
            claim["runs"] = sorted({*claim["runs"], *moved["runs"], self._run})
            for names in zip(_names(old), _names(new), strict=True):
                store.rename(*names)
        for path in changes.left:
            claims[path]["runs"].remove(self._run)
        store.set_note(_FILES, {path: claim for path, claim in claims.items() if path not in changes.stale})
        renderings = [key for step in changes.renderings for key in store.note(self.key(step))["editions"]]
        for step in changes.renderings:
            store.set_note(self.key(step), {})
        if changes.stale or renderings:
            store.withdraw({name for path in changes.stale for name in _names(path)}, renderings)
            # Another file or run may have had the same editions, and so must add them now.
            kinds = [_FILES] * bool(changes.stale) + [_ANY]
            store.set_note(_WITHDRAWALS, store.note(_WITHDRAWALS) | dict.fromkeys(kinds, uuid4().hex))
        return changes


def last_withdrawal(store: Ledger, of_files: bool) -> object:
    return store.note(_WITHDRAWALS).get(_FILES if of_files else _ANY)


def _users_own(store: Ledger, claimed: Iterable[str]) -> set[str]:
    return store.files() - {name for path in claimed for name in _names(path)}


def _names(file: str) -> list[str]:
    """In the corpus, where numbered images are one document, and two parallel files are one."""
    path = Path(file)
    return [file, str(parallel_files(path)[0] if path.suffix.lower() in SUFFIXES else series_of(path))]


def _some(paths: list[str]) -> str:
    return ", ".join(Path(each).name for each in paths[:5]) + f" and {len(paths) - 5:,} more" * (len(paths) > 5)
