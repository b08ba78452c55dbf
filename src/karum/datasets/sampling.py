"""Draw an epoch of training examples."""

from collections.abc import Iterator
from random import Random

from pydantic import Field, PositiveFloat

from karum.datasets.dataset import Dataset, Example, runs_of
from karum.datasets.swapping import Swapper
from karum.notation.model_input import model_input
from karum.settings import Settings


class SamplingSettings(Settings):
    run_weights: tuple[PositiveFloat, ...] = Field(min_length=1)
    max_run_words: int = Field(ge=1)
    chunk_share: float = Field(ge=0, le=10)
    name_swap_rate: float = Field(ge=0, le=1)
    number_swap_rate: float = Field(ge=0, le=1)
    name_drills: float = Field(ge=0, le=10)


class Sampler:
    def __init__(self, dataset: Dataset, settings: SamplingSettings) -> None:
        self._settings = settings
        self.stage_shares = dataset.stage_shares
        self._runs = [(run[0], list(map(_model_pair, run))) for run in runs_of(dataset.train)]
        self._chunks = [(each, _model_pair(each)) for each in dataset.chunks if settings.chunk_share]
        self.pairs = [pair for _, run in self._runs for pair in run]
        self._swapper = Swapper(self.pairs, dataset.names)

    def epoch(self, stage: int, random: Random) -> Iterator[tuple[str, str]]:
        """The stage's sentences by their weights, alone or with the next ones; then chunks and names."""
        settings = self._settings
        runs = [run for first, run in self._runs if stage in first.stages for _ in _times(first.weight, random)]
        for run in runs:
            yield from self._joined(run, random)
        for chunk, pair in self._chunks:
            if stage in chunk.stages:
                yield from (pair for _ in _times(chunk.weight * settings.chunk_share, random))
        for _ in range(int(settings.name_drills * sum(map(len, runs)))):
            if name := self._swapper.any_name(random):
                yield name.spelling, name.reading

    def _joined(self, run: list[tuple[str, str]], random: Random) -> Iterator[tuple[str, str]]:
        settings = self._settings
        pairs = [self._swapper.swap(*pair, settings.name_swap_rate, settings.number_swap_rate, random) for pair in run]
        while pairs:
            count = random.choices(range(1, len(settings.run_weights) + 1), settings.run_weights)[0]
            while count > 1 and sum(len(source.split()) for source, _ in pairs[:count]) > settings.max_run_words:
                count -= 1
            sources, targets = zip(*pairs[:count], strict=True)
            yield " ".join(sources), " ".join(targets)
            del pairs[:count]


def _model_pair(example: Example) -> tuple[str, str]:
    return model_input(example.transliteration), example.translation


def _times(weight: float, random: Random) -> range:
    """`weight` times on average."""
    return range(int(weight + random.random()))
