"""One of the processes that train a model together. Its arguments are the recipe and `train`'s others, as JSON."""

import json
import os
import sys
from threading import Thread

from karum.pipeline.recipe import Recipe
from karum.pipeline.training import train
from karum.terminal import as_command


def _exit_with_the_run() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_exit_with_the_run, daemon=True).start()
    with as_command():
        train(Recipe.model_validate_json(sys.argv[1]), **json.loads(sys.argv[2]))
