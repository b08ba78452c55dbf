"""The command line."""

import os

from karum.cli.parser import make_parser
from karum.terminal import as_command


def main() -> None:
    # Idle threads that spin make training many times slower as soon as another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = make_parser()
    if "_ARGCOMPLETE" in os.environ:
        from karum.cli.completion import complete

        complete(parser)
    arguments = vars(parser.parse_args())
    if not (run := arguments.pop("run")):
        parser.exit(2, parser.format_help())
    with as_command():
        run(**arguments)
