"""One of the processes that train a model together. Its arguments are the recipe and `train`'s others, as JSON."""

import json
import sys

from karum.pipeline.recipe import Recipe
from karum.pipeline.training import train
from karum.terminal import as_command

if __name__ == "__main__":
    with as_command():
        train(Recipe.model_validate_json(sys.argv[1]), **json.loads(sys.argv[2]))
