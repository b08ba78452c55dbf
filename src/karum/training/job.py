"""All that a run works with, made from a recipe's sections and a dataset."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from karum.alignment.segmenter import Segmenter
from karum.datasets.dataset import Dataset, runs_of
from karum.datasets.sampling import Sampler, SamplingSettings
from karum.notation.model_input import model_input
from karum.notation.words import source_words
from karum.training.batches import Batches
from karum.training.network import Architecture, Network, Weights
from karum.training.schedule import Schedule
from karum.training.scratch import Scratch
from karum.training.settings import ModelSettings, TrainingSettings
from karum.training.styles import learn_styles
from karum.translation.card import SEGMENTER
from karum.translation.styles import Styles


class Job:
    """`pretrained` and `start` are the folders of the model that `model` names, if any."""

    def __init__(
        self,
        dataset: Dataset,
        sampling: SamplingSettings,
        model: ModelSettings,
        settings: TrainingSettings,
        pretrained: Path | None = None,
        start: Path | None = None,
    ) -> None:
        self._dataset, self.settings, self._start = dataset, settings, start
        self.sampler = Sampler(dataset, sampling, model.prefix)
        self._wants_sentences = not (pretrained and self.sampler.joins_passages)
        self.architecture: Architecture
        if pretrained:
            from karum.training.finetuning import Pretrained  # transformers takes seconds to load.

            self.architecture = Pretrained(pretrained, model, settings, self.sampler.texts())
        else:
            self.architecture = Scratch(model, settings, self.sampler.texts(), start)
        self.batches = Batches(self.sampler, self.architecture, settings)
        self.schedule = Schedule(settings, dataset.settings.stages, self.batches.steps_in_epoch)

    def build(self) -> Network:
        torch.manual_seed(self.settings.seed)
        return self.architecture.build()

    def write(self, weights: Weights, folder: Path, final: bool) -> dict[str, Any]:
        """Write a model's files but its card, and return what that must say of them."""
        if self._start:  # A few corrections would teach a new one next to nothing.
            shutil.copyfile(self._start / SEGMENTER, folder / SEGMENTER)
        elif self._wants_sentences:
            np.save(folder / SEGMENTER, self._segmenter.weights.astype(np.float16))
        if self._styles:
            self._styles.save(folder)
        parameters = sum(each.numel() for each in weights.values())
        return {"parameters": parameters, **self.architecture.write(weights, folder, final)}

    @cached_property
    def _styles(self) -> Styles | None:
        return learn_styles(self._dataset)

    @cached_property
    def _segmenter(self) -> Segmenter:
        runs = runs_of(self._dataset.train)
        return Segmenter.fit([source_words(model_input(each.transliteration)) for each in run] for run in runs)
