"""Read PDFs and images in portions: from the cache, else on this machine's cores or on a Dask cluster."""

import hashlib
import logging
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

from karum.cores import become_a_worker
from karum.errors import InputError, KarumError
from karum.formats.files import replacing
from karum.mining.pages import Page
from karum.mining.reading import READER_VERSION, Method, count_pages, decode_pages, excerpt, read_pages

log = logging.getLogger(__name__)
MAX_BYTES, MAX_PAGES = 2 * 10**9, 20_000
_PORTION = 8  # Pages.
_MOST_PORTIONS = 250  # Each opens the file anew, which takes the longer the more pages it has.
_LONGEST_WAIT = 600  # Seconds, for one portion.


@dataclass(frozen=True, slots=True)
class Volume:
    path: Path
    pages: int


@dataclass(slots=True)
class _Portion:
    path: Path
    indices: range
    cached: Path | None
    future: Any = None


def open_volume(path: Path) -> Volume:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"it has {size / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9:.0f} GB. Split it")
    if (pages := count_pages(path)) > MAX_PAGES:
        raise InputError(f"it has {pages:,} pages; the limit is {MAX_PAGES:,}. Split it")
    return Volume(path, pages)


class Cores:
    """PDFium is not thread-safe and can crash, so each worker is a process."""

    def __init__(self, count: int) -> None:
        self.count, self._pool = count, ProcessPoolExecutor(count, initializer=_serve_parent)

    def submit(self, portion: _Portion, method: Method) -> Any:
        try:
            return self._pool.submit(read_pages, portion.path, portion.indices, method)
        except BrokenProcessPool:
            self._pool = ProcessPoolExecutor(self.count, initializer=_serve_parent)
            return self.submit(portion, method)

    def result(self, portion: _Portion, method: Method) -> bytes:
        with suppress(BrokenProcessPool):
            return bytes(portion.future.result())
        # One crash fails all that is under way, so this portion is tried by itself.
        with suppress(BrokenProcessPool), ProcessPoolExecutor(1, initializer=_serve_parent) as alone:
            return alone.submit(read_pages, portion.path, portion.indices, method).result()
        raise InputError(
            f"it is damaged: the reader crashes on pages {portion.indices[0] + 1} to {portion.indices.stop}"
        )

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """A worker must not outlive a parent that is killed."""
    become_a_worker()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if parent := parent_process():
        threading.Thread(target=_exit_after, args=[parent], daemon=True).start()


def _exit_after(parent: Any) -> None:
    parent.join()
    os._exit(1)


class Cluster:
    """Each task carries its own pages, so workers need no disk, and one that is lost is simply run again."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs the `cluster` extra: run pip install '.[pdf,cluster]'") from None
        try:
            self._client = Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the scheduler {address}: {error}") from None
        if not (threads := sum(self._client.nthreads().values())):
            log.info("The scheduler has no worker yet; waiting for one.")
        self.count = max(2, threads)

    def submit(self, portion: _Portion, method: Method) -> Any:
        return self._client.submit(
            read_pages, excerpt(portion.path, portion.indices), portion.indices, method, pure=False
        )

    def result(self, portion: _Portion, method: Method) -> bytes:
        from distributed import KilledWorker

        try:
            return bytes(portion.future.result(_LONGEST_WAIT))
        except KilledWorker:
            raise InputError(f"it is damaged: it kills the workers at page {portion.indices[0] + 1} or after") from None
        except InputError:
            raise
        except Exception as error:  # Whatever went wrong on the cluster comes back as its own kind.
            raise KarumError(f"the cluster failed: {error!r}. What it has read is cached.") from None

    def close(self) -> None:
        self._client.close()


class Reader:
    """Keeps the workers busy with the files to come, and holds only a few portions at a time."""

    def __init__(self, volumes: Iterable[Volume], workers: Cores | Cluster, method: Method, cache: Path | None) -> None:
        self._workers, self._method, self._cache = workers, method, cache
        self._coming = (portion for volume in volumes for portion in self._portions(volume))
        self._begun: deque[_Portion] = deque()
        self.cached_pages = 0
        self._begin()

    def pages(self, volume: Volume) -> Iterator[Page]:
        """Ask for the files in their order. One that fails may be left unfinished."""
        remaining = volume.pages
        while remaining:
            self._begin()
            if (portion := self._begun.popleft()).path == volume.path:
                yield from self._finish(portion)
                remaining -= len(portion.indices)

    def _portions(self, volume: Volume) -> Iterator[_Portion]:
        key = ""
        if self._cache:
            with suppress(OSError), volume.path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
                digest.update(repr((READER_VERSION, self._method)).encode())
                key = digest.hexdigest()[:32]
        length = min(_PORTION, 1 + volume.pages // 16)  # A short scan should keep every core busy too.
        length = max(length, volume.pages // _MOST_PORTIONS)
        for first in range(0, volume.pages, length):
            cached = self._cache / key / f"{first + 1}+{length}.json" if self._cache and key else None
            yield _Portion(volume.path, range(first, min(volume.pages, first + length)), cached)

    def _begin(self) -> None:
        while len(self._begun) < 4 * self._workers.count and (portion := next(self._coming, None)):
            if not (portion.cached and portion.cached.exists()):
                with suppress(InputError, OSError):  # It is raised again when that file's turn comes.
                    portion.future = self._workers.submit(portion, self._method)
            self._begun.append(portion)

    def _finish(self, portion: _Portion) -> list[Page]:
        if portion.cached and not portion.future:
            with suppress(OSError, ValueError, TypeError):
                pages = decode_pages(portion.cached.read_bytes())
                self.cached_pages += len(pages)
                return pages
        portion.future = portion.future or self._workers.submit(portion, self._method)
        content = self._workers.result(portion, self._method)
        if portion.cached and self._cache:
            try:
                portion.cached.parent.mkdir(parents=True, exist_ok=True)
                with replacing(portion.cached) as draft:
                    draft.write_bytes(content)
            except (OSError, InputError) as error:
                log.warning("pages are not cached: %s", error)
                self._cache = None
        return decode_pages(content)
