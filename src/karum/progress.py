"""Progress on stderr: a bar on a terminal, and an occasional log line elsewhere."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 30


class Advance(Protocol):
    def __call__(self, steps: int = 1, note: str = "") -> None: ...


@contextmanager
def progress_bar(title: str, total: int, done: int = 0, visible: bool = True) -> Iterator[Advance]:
    if visible and sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total, completed=done)
            yield lambda steps=1, note="": bar.update(task, advance=steps, description=f"{title} {note}")
        return
    last_line = time.monotonic()

    def advance(steps: int = 1, note: str = "") -> None:
        nonlocal done, last_line
        done += steps
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s %s of %s %s", title, f"{done:,}", f"{total:,}", note)

    yield advance
