"""A karum model that training goes on from."""

import shutil
from pathlib import Path
from typing import Any

from karum.errors import InputError
from karum.pipeline.models import is_foreign, locate
from karum.pipeline.recipe import Recipe
from karum.translation.card import read_card
from karum.translation.confidence import CONFIDENCE

_SHAPE = ("vocabulary", "width", "heads", "feed_forward", "encoder_layers", "decoder_layers")
_HISTORY = ("karum", "recipe", "data", "training", "started_from")


class Start:
    def __init__(self, name: str) -> None:
        self.folder = locate(name)
        if is_foreign(self.folder) or "tokenizer" in (card := read_card(self.folder)):
            raise InputError(
                f"model.start_from: {name} was not made from scratch by karum. Name it in model.pretrained."
            )
        self._card = card

    def shaping(self, recipe: Recipe) -> Recipe:
        """The recipe with this model's shape."""
        shape = {key: self._card["recipe"]["model"][key] for key in _SHAPE}
        return recipe.model_copy(update={"model": recipe.model.model_copy(update=shape)})

    def lend_confidence(self, folder: Path) -> None:
        """It rests on all that the model was trained on, of which the new dataset may be a small part."""
        if CONFIDENCE in self._card["sha256"]:
            shutil.copyfile(self.folder / CONFIDENCE, folder / CONFIDENCE)

    def lineage(self, description: dict[str, Any]) -> dict[str, Any]:
        """What the new card must add to its `description`: how this model was made, and its terms, which still bind."""
        history = {key: self._card[key] for key in _HISTORY if key in self._card}
        terms = {key: _both(self._card[key], description[key]) for key in ("licence", "credit")}
        return {**terms, "started_from": {"weights": self._card["sha256"]["model.bin"], **history}}


def _both(old: str, new: str) -> str:
    return old if new in old else f"{old.rstrip('.')}. For the later training: {new}"
