"""A small transformer that is trained from scratch."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from sentencepiece import SentencePieceProcessor

from karum.training.conversion import write_ctranslate2
from karum.training.network import Encoded, Weights
from karum.training.settings import ModelSettings, TrainingSettings
from karum.training.tokenizer import END, START, SubwordDropout, learn_tokenizer
from karum.training.transformer import Transformer
from karum.translation.card import TOKENIZER


class Scratch:
    def __init__(self, shape: ModelSettings, settings: TrainingSettings, texts: Iterable[str]) -> None:
        self._shape, self._dropout = shape, settings.dropout
        self.tokenizer = SentencePieceProcessor(model_proto=learn_tokenizer(texts, shape.vocabulary))
        self._splitter = SubwordDropout(self.tokenizer, settings.subword_dropout)

    def encode(self, pairs: Sequence[tuple[str, str]], random: Random) -> list[Encoded]:
        sources, targets = (self._splitter.encode([pair[side] for pair in pairs], random) for side in (0, 1))
        return [([*source, END], [START, *target, END]) for source, target in zip(sources, targets, strict=True)]

    def build(self) -> Transformer:
        return Transformer(self._shape, len(self.tokenizer), self._dropout)

    def write(self, weights: Weights, folder: Path, final: bool) -> dict[str, Any]:
        model = self.build()
        model.set_weights(weights)
        write_ctranslate2(model, self.tokenizer.id_to_piece(list(range(len(self.tokenizer)))), folder)
        (folder / TOKENIZER).write_bytes(self.tokenizer.serialized_model_proto())
        return {}
