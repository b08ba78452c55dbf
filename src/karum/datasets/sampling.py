"""Draw an epoch of training examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from random import Random

from pydantic import Field, PositiveFloat

from karum.datasets.context import from_anywhere, neighbours, size_law
from karum.datasets.dataset import Dataset, Example, runs_of
from karum.datasets.swapping import NameRates, Swapper
from karum.errors import InputError
from karum.notation.model_input import in_context, model_input
from karum.settings import Settings

Pair = tuple[str, str]
_REVERSE, _GLOSS = "translate English to Akkadian: ", "gloss: "


class SamplingSettings(Settings):
    run_weights: tuple[PositiveFloat, ...] = Field(min_length=1)
    max_run_words: int = Field(ge=1)
    chunk_share: float = Field(ge=0, le=10)

    context_sentences: int = Field(ge=0, le=100)
    context_geometric_share: float = Field(ge=0, le=1)
    context_geometric_p: float = Field(gt=0, lt=1)
    context_random_rate: float = Field(ge=0, le=1)
    context_bytes: int = Field(ge=1)

    name_swap_rate: float = Field(ge=0, le=1)
    name_spelling_rate: float = Field(ge=0, le=1)
    name_capital_rate: float = Field(ge=0, le=1)
    number_swap_rate: float = Field(ge=0, le=1)
    name_drills: float = Field(ge=0, le=10)

    reverse_share: float = Field(ge=0, le=1)
    gloss_drills: float = Field(ge=0, le=10)
    prompt_context_share: float = Field(ge=0, le=10)


class Sampler:
    """`prefix` goes before each source that is to be translated into English."""

    def __init__(self, dataset: Dataset, settings: SamplingSettings, prefix: str = "") -> None:
        if settings.gloss_drills and not dataset.glosses:
            raise InputError(
                "sampling.gloss_drills needs a dataset built from a corpus with a lexicon and a dictionary"
            )
        self._dataset, self._settings, self._prefix = dataset, settings, prefix
        self._pairs = list(map(_model_pair, dataset.train))
        self._runs = [range(*ends) for ends in pairwise(accumulate(map(len, runs_of(dataset.train)), initial=0))]
        self._chunks = [(each, _model_pair(each)) for each in dataset.chunks if settings.chunk_share]
        self._law = size_law(settings.context_sentences, settings.context_geometric_share, settings.context_geometric_p)
        self._name_rates = NameRates(settings.name_swap_rate, settings.name_spelling_rate, settings.name_capital_rate)
        self._tablets: dict[object, list[int]] = defaultdict(list)
        for place, example in enumerate(dataset.train):
            self._tablets[_tablet(example)].append(place)

    @property
    def joins_passages(self) -> bool:
        """Whether a model learns to translate more than a few sentences at once."""
        return bool(self._chunks) or self._settings.context_sentences > 3

    def texts(self) -> Iterator[str]:
        """What a vocabulary must be able to write."""
        settings = self._settings
        yield from (text for pair in self._pairs for text in pair)
        if settings.gloss_drills:
            yield from (f"{_GLOSS}{model_input(each.spelling)} {each.senses}" for each in self._dataset.glosses)
        tags = (
            self._prefix,
            _REVERSE * bool(settings.reverse_share),
            in_context("", "a", "") * bool(settings.prompt_context_share),
        )
        yield from (tag.strip() for tag in tags if tag)

    def epoch(self, stage: int, random: Random) -> Iterator[Pair]:
        """The stage's sentences by their weights, alone or with others; then chunks, names and glosses."""
        settings, train = self._settings, self._dataset.train
        runs = [
            run for run in self._runs if stage in train[run[0]].stages for _ in _times(train[run[0]].weight, random)
        ]
        for source, target in self._translations(stage, runs, random):
            yield self._prefix + source, target
            if settings.reverse_share and random.random() < settings.reverse_share:
                yield _REVERSE + target, source
        for run in runs if settings.prompt_context_share else ():
            yield from ((self._prefix + source, target) for source, target in self._marked(run, random))
        for _ in range(int(settings.gloss_drills * sum(map(len, runs)))):
            gloss = random.choice(self._dataset.glosses)
            yield _GLOSS + model_input(gloss.spelling), gloss.senses

    def _translations(self, stage: int, runs: Sequence[range], random: Random) -> Iterator[Pair]:
        settings = self._settings
        for run in runs:
            yield from (self._with_context if settings.context_sentences else self._in_short_runs)(run, random)
        for chunk, pair in self._chunks:
            if stage in chunk.stages:
                yield from (pair for _ in _times(chunk.weight * settings.chunk_share, random))
        for _ in range(int(settings.name_drills * sum(map(len, runs)))):
            if name := self._swapper.any_name(random):
                yield name.spelling, name.reading

    def _in_short_runs(self, run: range, random: Random) -> Iterator[Pair]:
        settings = self._settings
        pairs = [self._varied(place, random) for place in run]
        while pairs:
            count = random.choices(range(1, len(settings.run_weights) + 1), settings.run_weights)[0]
            while count > 1 and sum(len(source.split()) for source, _ in pairs[:count]) > settings.max_run_words:
                count -= 1
            yield _joined(pairs[:count])
            del pairs[:count]

    def _with_context(self, run: range, random: Random) -> Iterator[Pair]:
        settings, tablet = self._settings, self._tablets[_tablet(self._dataset.train[run[0]])]
        for place in run:
            size = random.choices(range(1, len(self._law) + 1), self._law)[0]
            if random.random() < settings.context_random_rate:
                places = from_anywhere(place, tablet, size, random)
            else:
                places = neighbours(place, run, size, random)
            pairs, own = [self._varied(each, random) for each in places], places.index(place)
            while len(pairs) > 1 and max(len(side.encode()) for side in _joined(pairs)) > settings.context_bytes:
                pairs, own = (pairs[1:], own - 1) if 2 * own >= len(pairs) else (pairs[:-1], own)
            yield _joined(pairs)

    def _marked(self, run: range, random: Random) -> Iterator[Pair]:
        for place in run:
            for _ in _times(self._settings.prompt_context_share, random):
                before, after = (self._pairs[each][0] if each in run else "" for each in (place - 1, place + 1))
                source, target = self._varied(place, random)
                yield in_context(before, source, after), target

    def _varied(self, place: int, random: Random) -> Pair:
        if any(self._name_rates) or self._settings.number_swap_rate:
            return self._swapper.swap(*self._pairs[place], self._name_rates, self._settings.number_swap_rate, random)
        return self._pairs[place]

    @cached_property
    def _swapper(self) -> Swapper:
        return Swapper(self._pairs, self._dataset.names)


def _model_pair(example: Example) -> Pair:
    return model_input(example.transliteration), example.translation


def _tablet(example: Example) -> object:
    return example.text_id, example.kind, example.stages


def _joined(pairs: Sequence[Pair]) -> Pair:
    sources, targets = zip(*pairs, strict=True)
    return " ".join(sources), " ".join(targets)


def _times(weight: float, random: Random) -> range:
    """`weight` times on average."""
    return range(int(weight + random.random()))
