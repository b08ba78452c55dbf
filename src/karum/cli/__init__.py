"""The command line."""

import logging
import os
import signal
import sys
from io import TextIOWrapper

from karum.cli.parser import make_parser
from karum.errors import KarumError


class _Messages(logging.Handler):
    """Looks up stderr each time, since a progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr)


def main() -> None:
    # Idle threads that spin make training many times slower as soon as another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = make_parser()
    arguments = vars(parser.parse_args())
    if not (run := arguments.pop("run")):
        parser.exit(2, parser.format_help())
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("karum")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    # Exiting by an exception lets unfinished output be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        try:
            run(**arguments)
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
            print(f"error: {error}", file=sys.stderr)
        # Otherwise Python would try stdout again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
