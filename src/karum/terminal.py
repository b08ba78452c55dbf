"""How a karum process reports and ends."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from karum.errors import KarumError


class _Messages(logging.Handler):
    """Looks up stderr each time, since a progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr)


@contextmanager
def as_command() -> Iterator[None]:
    """Messages go to stderr, and an error becomes one line and an exit code."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("karum")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    # Exiting by an exception lets unfinished output be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KarumError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr, flush=True)
        os._exit(1)  # Unfinished output is removed by now. An ordinary exit would wait for the models' batches.
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            cause = f"{error.filename}: {error.strerror}" if error.filename and error.strerror else error
            print(f"error: {cause}", file=sys.stderr)
        # Otherwise Python would try stdout again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
