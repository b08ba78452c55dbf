"""Open input with clear errors, and write output that appears whole or not at all."""

import errno
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from karum.errors import InputError, KarumError

DEFAULT_ENCODING = "utf-8-sig"
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding (such as utf-16 or cp1252)."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
StrPath = str | os.PathLike[str]


def display_name(path: StrPath) -> str:
    return "stdin" if str(path) == "-" else str(path)


def read_bytes(path: StrPath) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: StrPath, encoding: str = DEFAULT_ENCODING) -> str:
    """The text of a file, or of stdin for `-`, with `\\n` for every kind of line end."""
    with decoding(path, encoding):
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding=encoding).read().removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{display_name(path)} is not text: it holds NUL characters. {_ADVICE}")
    return text


@contextmanager
def decoding(path: StrPath, encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise InputError(f"--encoding {encoding}: there is no such encoding") from None
    except UnicodeError:
        raise InputError(f"{display_name(path)} is not {encoding.removesuffix('-sig')} text. {_ADVICE}") from None


def split_lines(text: str) -> list[str]:
    """Split at `\\n` alone: `str.splitlines` would also split at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


@contextmanager
def open_output(path: StrPath | None) -> Iterator[TextIO]:
    """Stdout, or a file that replaces `path` only once it is complete."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if target.exists() and not target.is_file():  # A pipe or a device must not be replaced.
        with target.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        yield stream


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file beside `path`, which takes its place and permissions if the block succeeds."""
    path = path.resolve()
    with _draft_of(path, lambda draft: draft.touch(mode=path.stat().st_mode if path.exists() else 0o666)) as draft:
        yield draft
        draft.replace(path)


def refuse_to_overwrite(out: StrPath | None, source: StrPath) -> None:
    if out is not None and Path(out).exists() and Path(source).exists() and Path(out).samefile(source):
        raise InputError(f"--out {out} would overwrite the input; choose another name")


def require_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder. Choose another --out, or remove it.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that becomes `folder` if the block succeeds. Nothing is ever overwritten."""
    require_vacant(folder)
    folder = folder.resolve()
    with _draft_of(folder, lambda draft: draft.mkdir(parents=True)) as draft:
        yield draft
        try:
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
        except OSError:
            require_vacant(folder)  # Another command may have been first.
            raise


@contextmanager
def _draft_of(path: Path, make: Callable[[Path], None]) -> Iterator[Path]:
    remove_dead_drafts(path.parent, path.name)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{_machine()}{os.urandom(2).hex()}.tmp")
    try:
        make(draft)
    except OSError as error:
        kind = KarumError if error.errno in _NO_ROOM else InputError
        raise kind(f"cannot write {path}: {error.strerror}") from None
    try:
        yield draft
    except OSError as error:
        if error.errno in _NO_ROOM:
            error.filename = str(path)
        raise
    finally:
        remove(draft)


def remove_dead_drafts(folder: Path, name: str | None = None) -> None:
    """Those that killed processes left, of one output or of all. Another machine's may be in use."""
    ours = re.compile(rf"\.{re.escape(name) if name else '.+?'}\.([0-9]{{1,9}})(\.{_machine()}[0-9a-f]{{4}})?\.tmp")
    with suppress(OSError):
        for found in filter(None, map(ours.fullmatch, os.listdir(folder))):  # noqa: PTH208 - a cache has thousands.
            if _is_gone(int(found[1])):
                remove(folder / found[0])


def remove(path: Path) -> None:
    """A file or a whole folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _machine() -> str:
    return f"{zlib.crc32(os.uname().nodename.encode()):08x}" if os.name == "posix" else ""


def _is_gone(process: int) -> bool:
    try:
        if os.name == "posix":  # On Windows this would send Ctrl-C.
            os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
