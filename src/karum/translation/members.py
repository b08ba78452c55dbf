"""One model of an ensemble, and how it is to decode."""

import hashlib
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import StrPath
from karum.notation.model_input import model_input
from karum.translation.card import SEGMENTER, read_card
from karum.translation.selection import is_weight
from karum.translation.tokenizers import load_tokenizer

_SEARCH = 2  # Raise it when decoding would give other candidates, so that cached ones are not used.
DEFAULT_BEAMS = 4
_MOST_CANDIDATES = 32


@dataclass(frozen=True, slots=True)
class Model:
    """A folder or a hub name. What is None is left to the translator, and then to the model's card.

    `max_tokens` stops an output, with a warning; by default only one that repeats itself gets so far.
    """

    name: StrPath
    weight: float = 1.0
    prefix: str | None = None
    beams: int | None = None
    samples: int | None = None
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        if not is_weight(self.weight):
            raise InputError(f"{self.name}: the weight must be a positive number, not {self.weight!r}")
        if not isinstance(self.prefix, str | None):
            raise InputError(f"{self.name}: the prefix must be text")
        limits = ("beams", 1, _MOST_CANDIDATES), ("samples", 0, _MOST_CANDIDATES), ("max_tokens", 1, 100_000)
        for key, least, most in limits:
            if (value := getattr(self, key)) is not None and not (type(value) is int and least <= value <= most):
                raise InputError(f"{key} must be from {least} to {most:,}, not {value!r}")


class Member:
    """A model whose folder has been found whole. Its weights are not loaded."""

    def __init__(self, model: Model, folder: Path) -> None:
        self.name, self.folder, self.weight, self.max_tokens = str(model.name), folder, model.weight, model.max_tokens
        self.card = read_card(folder)
        self.tokenizer = load_tokenizer(folder, self.card)
        self.is_converted = "tokenizer" in self.card
        self.wants_sentences = not self.is_converted or SEGMENTER in self.card["sha256"]
        self.wants_context = bool(self.card.get("recipe", {}).get("sampling", {}).get("prompt_context_share"))
        self.prefix: str = (
            self.card.get("prefix", "") if model.prefix is None or not self.is_converted else model.prefix
        )
        self.positions: int = self.card.get("positions", sys.maxsize)
        self.samples = model.samples or 0
        self.beams = model.beams or (0 if self.samples else DEFAULT_BEAMS)
        self.size = (folder / "model.bin").stat().st_size

    def encode(self, sources: Sequence[str]) -> list[list[str]]:
        """A model that karum trained is given its sources as it was in training."""
        inputs = map(model_input, sources) if "recipe" in self.card or not self.is_converted else sources
        return self.tokenizer.encode([self.prefix + source for source in inputs])

    def key(self, precision: str) -> str:
        """Equal for members that give the same candidates, wherever their folders are and whatever their weights."""
        facts = [_SEARCH, self.card["sha256"], self.prefix, self.beams, self.samples, self.max_tokens, precision]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]
