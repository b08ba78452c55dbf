"""The folder beside `--out` that holds an unfinished run, and no other."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from karum.errors import InputError
from karum.formats.files import remove, replacing

_RUN, _LOCK, _DIVERGED = "run.json", "run.lock", "diverged"
_SCRATCH = ("draft", ".*tmp*")
_OWN = (*_SCRATCH, "*.safetensors", "log.jsonl", "curves.svg", _DIVERGED, _RUN, _LOCK)
# What may differ when a run is resumed: these change how a step is worked out, and not what it is.
FREE = ("gradient_checkpointing", "compile", "precision")
_FREE_AFTER_DIVERGING = ("learning_rate", "clip")


class Workspace:
    def __init__(self, out: Path) -> None:
        self.folder = Path(f"{out.resolve()}.partial")

    @contextmanager
    def claimed(self, run: dict[str, Any]) -> Iterator[None]:
        from filelock import FileLock, Timeout

        folder, advice = self.folder, "Choose another --out, or remove it."
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {folder}: {error.strerror}") from None
        if not (folder / _RUN).exists() and any(
            _RUN not in each.name and each.name != _LOCK for each in folder.iterdir()
        ):
            raise InputError(f"{folder} is needed for checkpoints, but holds other files. {advice}")
        try:
            lock = FileLock(folder / _LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"another run is training in {folder} now. Choose another --out.") from None
        with lock:
            if (folder / "checkpoint.safetensors").exists():
                free = FREE + _FREE_AFTER_DIVERGING * (folder / _DIVERGED).exists()
                if key := first_difference(self._stored_run(), run, free):
                    raise InputError(
                        f"{folder} holds an unfinished run of another recipe or dataset ({key} differs). {advice}"
                    )
            self._remove(*_SCRATCH)
            with replacing(folder / _RUN) as draft:
                draft.write_text(json.dumps(run, indent=2), encoding="utf-8")
            self._remove(_DIVERGED)
            yield

    def note_divergence(self) -> None:
        (self.folder / _DIVERGED).touch()

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder for a model."""
        (folder := self.folder / "draft").mkdir()
        try:
            yield folder
        finally:
            self._remove("draft")

    def remove(self) -> None:
        self._remove(*_OWN)
        if self.folder.is_dir() and not any(self.folder.iterdir()):
            self.folder.rmdir()

    def _stored_run(self) -> Any:
        try:
            return json.loads((self.folder / _RUN).read_bytes())
        except (OSError, ValueError):
            return {}

    def _remove(self, *patterns: str) -> None:
        for path in [path for pattern in patterns for path in self.folder.glob(pattern)]:
            remove(path)


def first_difference(old: Any, new: dict[str, Any], free: tuple[str, ...] = FREE) -> str:
    """The first key of `new` that `old` has otherwise, or nothing."""
    for key, value in new.items():
        other = old.get(key) if isinstance(old, dict) else None
        if isinstance(value, dict) and key != "weights":
            if inner := first_difference(other, value, free):
                return f"{key}.{inner}"
        elif key not in free and other != value:
            return key
    return ""
