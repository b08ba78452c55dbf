"""A Hugging Face encoder-decoder that is trained further."""

import logging
import math
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import transformers
from torch import Tensor

from karum.training.characters import add_embeddings, with_all_characters
from karum.training.checkpoints import as_os_error
from karum.training.network import NO_TOKEN, Encoded, Network, Weights
from karum.training.packed_t5 import PackedT5
from karum.training.pretrained import added_tokens, blaming, load_model, load_tokenizer, write_loaded
from karum.training.settings import ModelSettings, TrainingSettings
from karum.translation.card import FULL_WEIGHTS
from karum.translation.tokenizers import ByteTokenizer

log = logging.getLogger(__name__)


class Unpacked(Network):
    """Any other encoder-decoder, as transformers runs it."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def table(self) -> Tensor:
        weight: Tensor = self.model.get_input_embeddings().weight
        return weight

    def economise(self, recompute: bool, compile: bool) -> None:
        if recompute:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):  # Version 6 renames it.
                self.model.gradient_checkpointing_enable({"use_reentrant": False})
        if compile:
            self.model.compile(dynamic=True)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        inputs = [ids.where(ids != NO_TOKEN, self.model.config.pad_token_id) for ids in (source, target[:, :-1])]
        output = self.model(inputs[0], source != NO_TOKEN, decoder_input_ids=inputs[1], use_cache=False)
        logits: Tensor = output.logits[target[:, 1:] != NO_TOKEN]
        return logits


class Pretrained:
    def __init__(self, folder: Path, model: ModelSettings, settings: TrainingSettings, texts: Iterable[str]) -> None:
        self._folder, self._name, self._prefix, self._dropout = folder, model.pretrained, model.prefix, settings.dropout
        with blaming(self._name):
            self.tokenizer, self._new_letters = with_all_characters(load_tokenizer(folder, self._name), list(texts))
            config = transformers.AutoConfig.from_pretrained(folder)
        if self._new_letters:
            log.info(
                "Added to the vocabulary: %s", " ".join(self.tokenizer.convert_ids_to_tokens([*self._new_letters]))
            )
        start = getattr(config, "decoder_start_token_id", None)
        self._start = self.tokenizer.pad_token_id if start is None else start
        self._most_tokens = getattr(config, "max_position_embeddings", math.inf)
        self._has_warned = False

    def encode(self, pairs: Sequence[tuple[str, str]], random: Random) -> list[Encoded]:
        sources, targets = (self._ids([pair[side] for pair in pairs], is_source=not side) for side in (0, 1))
        examples = [
            (source, [self._start, *target])
            for source, target in zip(sources, targets, strict=True)
            if max(len(source), len(target)) <= self._most_tokens
        ]
        if len(examples) < len(pairs) and not self._has_warned:
            self._has_warned, lost = True, len(pairs) - len(examples)
            log.warning("%d examples of an epoch are left out: this model takes %d tokens", lost, self._most_tokens)
        return examples

    def _ids(self, texts: list[str], is_source: bool) -> list[list[int]]:
        if isinstance(self.tokenizer, transformers.ByT5Tokenizer):  # Its own code is far slower.
            ids, split = self.tokenizer.get_vocab(), ByteTokenizer(added_tokens(self.tokenizer))
            return [list(map(ids.__getitem__, pieces)) for pieces in split.encode(texts)]
        found = self.tokenizer.backend_tokenizer.encode_batch(texts, add_special_tokens=is_source)
        end = [] if is_source else [self.tokenizer.eos_token_id]
        return [each.ids + end for each in found]

    def build(self) -> PackedT5 | Unpacked:
        rates = {
            "dropout_rate": self._dropout,
            "dropout": self._dropout,
            "encoder_layerdrop": 0.0,
            "decoder_layerdrop": 0.0,
        }
        with blaming(self._name):
            model = load_model(self._folder, **rates)
        model.config.decoder_start_token_id = model.generation_config.decoder_start_token_id = self._start
        model.generation_config.forced_bos_token_id = None
        add_embeddings(model, self._new_letters)
        return PackedT5(model, self._dropout) if model.config.model_type in ("t5", "mt5") else Unpacked(model)

    def write(self, weights: Weights, folder: Path, final: bool) -> dict[str, Any]:
        network = self.build()
        network.set_weights(weights)
        if final:
            network.model.config.task_specific_params = {"translation": {"prefix": self._prefix}}
            with as_os_error():
                network.model.save_pretrained(folder / FULL_WEIGHTS)
            self.tokenizer.save_pretrained(folder / FULL_WEIGHTS)
        facts = write_loaded(network.model, self.tokenizer, folder, self._name, "int8")
        return facts | {"prefix": self._prefix, "fine_tuned_from": self._name}
