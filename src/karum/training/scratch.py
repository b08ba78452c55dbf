"""karum's own small transformer: new, or as an earlier run left it."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from sentencepiece import SentencePieceProcessor

from karum.notation import GAP
from karum.training.conversion import read_ctranslate2, write_ctranslate2
from karum.training.network import Encoded, Weights
from karum.training.settings import ModelSettings, TrainingSettings
from karum.training.tokenizer import END, START, UNKNOWN, SubwordDropout, learn_tokenizer
from karum.training.transformer import Transformer
from karum.translation.card import TOKENIZER

log = logging.getLogger(__name__)


class Scratch:
    """With `start`, the vocabulary and the first weights are those of the model in that folder."""

    def __init__(
        self, shape: ModelSettings, settings: TrainingSettings, texts: Iterable[str], start: Path | None = None
    ) -> None:
        self._shape, self._dropout, self._start = shape, settings.dropout, start
        pieces = (start / TOKENIZER).read_bytes() if start else learn_tokenizer(texts, shape.vocabulary)
        self.tokenizer = SentencePieceProcessor(model_proto=pieces)
        self._splitter = SubwordDropout(self.tokenizer, settings.subword_dropout)
        characters = {each for text in texts for each in text.replace(GAP, "")} if start else set()
        if lacking := [each for each in characters if UNKNOWN in self.tokenizer.encode(each)]:
            log.warning(
                "examples with %s are left out, since the model has no such character", " ".join(sorted(lacking))
            )

    def encode(self, pairs: Sequence[tuple[str, str]], random: Random) -> list[Encoded]:
        sources, targets = (self._splitter.encode([pair[side] for pair in pairs], random) for side in (0, 1))
        return [
            ([*source, END], [START, *target, END])
            for source, target in zip(sources, targets, strict=True)
            if not (self._start and UNKNOWN in source + target)
        ]

    def build(self) -> Transformer:
        model = Transformer(self._shape, len(self.tokenizer), self._dropout)
        if self._start:
            read_ctranslate2(model, self._start)
        return model

    def write(self, weights: Weights, folder: Path, final: bool) -> dict[str, Any]:
        model = self.build()
        model.set_weights(weights)
        write_ctranslate2(model, self.tokenizer.id_to_piece(list(range(len(self.tokenizer)))), folder)
        (folder / TOKENIZER).write_bytes(self.tokenizer.serialized_model_proto())
        return {}
