"""Commands in real processes that start at once, since they are forked from one that has loaded the libraries."""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *("karum.cli", "karum.pipeline.system.running", "karum.pipeline.auditing", "karum.mining.shelf"),
        *("karum.corpus.identity", "karum.pipeline.runs", "torch._dynamo", "pytest"),
    ]
)


def _main(arguments, environment, messages, largest_file):
    from karum.cli import main

    multiprocessing.set_start_method("fork", force=True)
    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(messages, os.O_WRONLY | os.O_APPEND), stream)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.argv[1:] = arguments
    main()


class Command:
    def __init__(self, *arguments, largest_file=None):
        self._messages = tempfile.NamedTemporaryFile()  # noqa: SIM115
        given = list(map(str, arguments)), dict(os.environ), self._messages.name, largest_file
        self._process = _CONTEXT.Process(target=_main, args=given)
        self._process.start()

    @property
    def messages(self):
        return Path(self._messages.name).read_text(encoding="utf-8")

    def kill(self, when=lambda: True, delay=0):
        """Whether it was still at work."""
        while self._process.is_alive() and not when():
            time.sleep(0.0002)
        self._process.join(delay)
        self._process.kill()
        self._process.join()
        self._messages.close()
        return self._process.exitcode < 0

    def end(self, *codes):
        """Its messages, once it has ended with one of these codes, or else 0."""
        self._process.join()
        with self._messages:
            assert self._process.exitcode in (codes or [0]) and "Traceback" not in self.messages, self.messages
            return self.messages
