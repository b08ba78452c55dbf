"""Replies that have been paid for, a file each, which several runs may share."""

import json
from dataclasses import astuple
from pathlib import Path

from karum.errors import KarumError
from karum.formats.files import replacing
from karum.llm.questions import Reply


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"

    def read(self, key: str) -> Reply | None:
        try:
            return Reply(*json.loads(self._path(key).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):  # A power cut may leave a file empty.
            return None

    def write(self, key: str, reply: Reply) -> None:
        self.save(self._path(key), astuple(reply))

    def save(self, path: Path, content: object) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise KarumError(f"cannot use the cache {self.folder}: {error.strerror}. Set KARUM_CACHE.") from None
        with replacing(path) as draft:
            draft.write_text(json.dumps(content), encoding="utf-8")

    def require_writable(self) -> None:
        """Better to learn it before paying."""
        self.save(self.folder / "format.json", 1)
