"""Draw an epoch of training examples."""

from collections.abc import Iterator
from random import Random

from pydantic import Field, PositiveFloat

from karum.datasets.dataset import Dataset, runs_of
from karum.datasets.swapping import Swapper
from karum.notation.model_input import model_input
from karum.settings import Settings


class SamplingSettings(Settings):
    run_weights: tuple[PositiveFloat, ...] = Field(min_length=1)
    max_run_words: int = Field(ge=1)
    name_swap_rate: float = Field(ge=0, le=1)
    number_swap_rate: float = Field(ge=0, le=1)
    name_drills: float = Field(ge=0, le=10)


class Sampler:
    def __init__(self, dataset: Dataset, settings: SamplingSettings) -> None:
        self._settings = settings
        self._runs = [
            [(model_input(each.transliteration), each.translation) for each in run] for run in runs_of(dataset.train)
        ]
        self.pairs = [pair for run in self._runs for pair in run]
        self._swapper = Swapper(self.pairs, dataset.names)

    def epoch(self, random: Random) -> Iterator[tuple[str, str]]:
        """Each sentence once, alone or joined with the next ones; then some bare names."""
        settings = self._settings
        for run in self._runs:
            pairs = [
                self._swapper.swap(*pair, settings.name_swap_rate, settings.number_swap_rate, random) for pair in run
            ]
            while pairs:
                count = random.choices(range(1, len(settings.run_weights) + 1), settings.run_weights)[0]
                while count > 1 and sum(len(source.split()) for source, _ in pairs[:count]) > settings.max_run_words:
                    count -= 1
                sources, targets = zip(*pairs[:count], strict=True)
                yield " ".join(sources), " ".join(targets)
                del pairs[:count]
        for _ in range(int(settings.name_drills * len(self.pairs))):
            if name := self._swapper.any_name(random):
                yield name.spelling, name.reading
