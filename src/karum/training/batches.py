"""A seeded stream of batches of like lengths, which can be taken up at any place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from karum.datasets.sampling import Sampler
from karum.errors import InputError
from karum.training.network import NO_TOKEN, Architecture, Encoded
from karum.training.schedule import Schedule
from karum.training.settings import TrainingSettings

_Ids = NDArray[np.int64]
_Epoch = list[tuple[_Ids, _Ids]]
_WORKERS = 2
_MOST_EMPTY_EPOCHS = 10_000  # A few pairs of small weight leave many epochs empty.


@dataclass(frozen=True, slots=True)
class Batch:
    source: torch.Tensor  # [batch, source length]
    target: torch.Tensor  # [batch, target length], with the decoder's first input in front

    @property
    def predictions(self) -> int:
        return int((self.target[:, 1:] != NO_TOKEN).sum())

    @property
    def tokens(self) -> int:
        """Of both sides, without padding."""
        return int((self.source != NO_TOKEN).sum()) + self.predictions


@dataclass(frozen=True, slots=True)
class Position:
    """After `step` steps, the next batch is number `batch` of the draw `epoch`."""

    step: int = 0
    epoch: int = 0
    batch: int = 0


class Batches(Dataset[_Epoch]):
    def __init__(self, sampler: Sampler, architecture: Architecture, settings: TrainingSettings) -> None:
        self._sampler, self._architecture, self._settings = sampler, architecture, settings

    def steps_in_epoch(self, stage: int) -> float:
        """By one draw; others differ a little."""
        return max(1, len(self[stage, 0])) / self._settings.accumulation

    def steps(self, schedule: Schedule, start: Position, ahead: bool = False) -> Iterator[tuple[list[Batch], Position]]:
        """Each step's batches, and the position after them. With `ahead`, workers draw the coming epochs for a GPU."""
        step, epoch, index = start.step, start.epoch, start.batch
        for stage, end in enumerate(schedule.stage_ends, 1):
            stream = self._stream(stage, epoch, index, ahead)
            while step < end:
                drawn = [next(stream) for _ in range(self._settings.accumulation)]
                step, (_, epoch, index) = step + 1, drawn[-1]
                if step == end:
                    epoch, index = epoch + 1, 0
                yield [batch for batch, _, _ in drawn], Position(step, epoch, index)

    def _stream(self, stage: int, epoch: int, index: int, ahead: bool) -> Iterator[tuple[Batch, int, int]]:
        keys = zip(repeat(stage), count(epoch))
        # With a generator of its own, it takes nothing from the one that dropout uses.
        epochs = DataLoader(
            self, None, sampler=keys, num_workers=_WORKERS * ahead, collate_fn=list, generator=torch.Generator()
        )
        last_filled = epoch
        for number, batches in enumerate(epochs, epoch):
            for position, (source, target) in enumerate(batches[index:], index + 1):
                yield Batch(torch.from_numpy(source), torch.from_numpy(target)), number, position
            index, last_filled = 0, number if batches else last_filled
            if number - last_filled > _MOST_EMPTY_EPOCHS:
                raise InputError(f"stage {stage} has no example that is short enough for this model")

    def __getitem__(self, key: tuple[int, int]) -> _Epoch:
        stage, epoch = key
        random = Random(f"{self._settings.seed}-{epoch}")
        examples = self._architecture.encode(list(self._sampler.epoch(stage, random)), random)
        return [
            (_padded([source for source, _ in group]), _padded([target for _, target in group]))
            for group in _group_by_length(examples, self._settings, random)
        ]


def _group_by_length(examples: list[Encoded], settings: TrainingSettings, random: Random) -> list[list[Encoded]]:
    def length(example: Encoded) -> int:
        return max(len(example[0]), len(example[1]) - 1)

    random.shuffle(examples)
    groups: list[list[Encoded]] = []
    for example in sorted(examples, key=length):
        room = settings.batch_size or (settings.batch_tokens or 0) // (2 * length(example))
        if not groups or len(groups[-1]) >= room:
            groups.append([])
        groups[-1].append(example)
    random.shuffle(groups)
    return groups


def _padded(rows: Sequence[Sequence[int]]) -> _Ids:
    array = np.full((len(rows), max(map(len, rows))), NO_TOKEN)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array
