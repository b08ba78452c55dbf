"""An endless, seeded stream of batches of like lengths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count, islice, repeat
from random import Random
from string import digits

import numpy as np
import torch
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor
from torch.utils.data import DataLoader, Dataset

from karum.datasets.sampling import Sampler
from karum.notation import GAP
from karum.training.settings import TrainingSettings
from karum.training.tokenizer import END, PAD, START

_Encoded = tuple[list[int], list[int]]
_Ids = NDArray[np.int64]
_WORKERS = 2


@dataclass(frozen=True, slots=True)
class Batch:
    source: torch.Tensor  # [batch, source length], ending in END
    target: torch.Tensor  # [batch, target length], from START to END
    epoch: int
    index: int


class Batches(Dataset[list[tuple[_Ids, _Ids]]]):
    def __init__(self, sampler: Sampler, tokenizer: SentencePieceProcessor, settings: TrainingSettings) -> None:
        self._sampler, self._tokenizer, self._settings = sampler, tokenizer, settings
        self._halves = _halves(tokenizer)

    def starting_at(self, step: int, epoch: int, index: int, ahead: bool) -> Iterator[Batch]:
        """The batches after `step` steps, stage by stage. With `ahead`, workers draw the coming epochs for a GPU."""
        steps = self._settings.steps
        ends = [*(round(share * steps) for share in accumulate(self._sampler.stage_shares)), steps]
        for stage, end in enumerate(ends, 1):
            if step < end:
                for batch in islice(self._stream(stage, epoch, index, ahead), end - step):
                    yield batch
                step, epoch = end, batch.epoch
            if step == end:
                epoch, index = epoch + 1, 0

    def _stream(self, stage: int, epoch: int, index: int, ahead: bool) -> Iterator[Batch]:
        keys = zip(repeat(stage), count(epoch))
        epochs = DataLoader(self, None, sampler=keys, num_workers=_WORKERS * ahead, collate_fn=list)
        for number, batches in enumerate(epochs, epoch):
            for position, (source, target) in enumerate(batches[index:], index):
                yield Batch(torch.from_numpy(source), torch.from_numpy(target), number, position)
            index = 0

    def __getitem__(self, key: tuple[int, int]) -> list[tuple[_Ids, _Ids]]:
        stage, epoch = key
        random = Random(f"{self._settings.seed}-{epoch}")
        pairs = list(self._sampler.epoch(stage, random))
        sources, targets = (self._encode([pair[side] for pair in pairs], random) for side in (0, 1))
        encoded = list(zip(sources, targets, strict=True))
        return [
            (_padded([[*ids, END] for ids, _ in group]), _padded([[START, *ids, END] for _, ids in group]))
            for group in _group_by_length(encoded, self._settings.batch_tokens, random)
            if group
        ]

    def _encode(self, texts: Sequence[str], random: Random) -> list[list[int]]:
        """Subword dropout: now and then a piece is undone. SentencePiece's own sampling can't be seeded per call."""

        def pieces(piece: int) -> list[int]:
            if piece in self._halves and random.random() < self._settings.subword_dropout:
                return [part for half in self._halves[piece] for part in pieces(half)]
            return [piece]

        return [[part for piece in ids for part in pieces(piece)] for ids in self._tokenizer.encode(list(texts))]


def _halves(tokenizer: SentencePieceProcessor) -> dict[int, tuple[int, int]]:
    """The two commonest pieces that make up each longer piece. Gaps and numbers always keep their one spelling."""
    ids = {tokenizer.id_to_piece(index): index for index in range(END + 1, len(tokenizer))}
    halves = {}
    for piece, index in ids.items():
        splits = [
            (ids[piece[:cut]], ids[piece[cut:]])
            for cut in range(1, len(piece))
            if piece[:cut] in ids and piece[cut:] in ids
        ]
        if splits and not piece.endswith((GAP, "'s", *digits)):
            halves[index] = min(splits, key=sum)
    return halves


def _group_by_length(examples: list[_Encoded], budget: int, random: Random) -> list[list[_Encoded]]:
    random.shuffle(examples)
    examples.sort(key=lambda example: max(map(len, example)))
    groups: list[list[_Encoded]] = [[]]
    for example in examples:
        if groups[-1] and (len(groups[-1]) + 1) * 2 * (max(map(len, example)) + 1) > budget:
            groups.append([])
        groups[-1].append(example)
    random.shuffle(groups)
    return groups


def _padded(rows: Sequence[Sequence[int]]) -> _Ids:
    array = np.full((len(rows), max(map(len, rows))), PAD)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array
