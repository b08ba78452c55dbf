"""What a run will take: steps, memory, disk and time."""

import math
import shutil
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from karum.errors import InputError, KarumError
from karum.training.backends import Backend
from karum.training.batches import Batch, Position
from karum.training.devices import device_name, memory_size, peak_memory, reset_peak_memory
from karum.training.job import Job
from karum.training.network import Network
from karum.training.settings import TrainingSettings
from karum.training.stepping import Stepper

_TRIAL_SECONDS, _TRIAL_STEPS, _STEPS_SAMPLED = 5, 30, 1000
_SECONDS_IN = {"hours": 3600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True, slots=True)
class Estimate:
    """Memory and disk are in bytes. If the model can't fit, `memory` is a lower bound and `seconds` is None."""

    setting: str
    parameters: int
    steps: int
    warmup_steps: int
    tokens: int
    memory: int
    disk: int
    seconds: float | None

    def __str__(self) -> str:
        fits = self.seconds is not None
        return "\n".join(
            [
                f"Model:  {self.parameters:,} parameters, {self.setting}",
                f"Steps:  {self.steps:,}, of which {self.warmup_steps:,} warm up; about {self.tokens:,} tokens",
                f"Memory: {'about' if fits else 'more than'} {self.memory / 1e9:.1f} GB for each process",
                f"Disk:   up to {math.ceil(self.disk / 1e6):,} MB",
                f"Time:   {_duration(self.seconds)}",
            ]
        )


def estimate(job: Job, backend: Backend) -> Estimate:
    """Takes a few real steps: the largest, for the memory, and others for the time."""
    reset_peak_memory(backend.device)
    network, schedule = job.build(), job.schedule
    steps = [batches for batches, _ in islice(job.batches.steps(schedule, Position()), _STEPS_SAMPLED)]
    tokens = round(float(np.mean(list(map(_tokens, steps)))) * schedule.steps)
    memory, seconds = _least_memory(job.settings, network, backend), None
    setting = f"on {device_name(backend.device)}"
    if memory < memory_size(backend.device):
        stepper = Stepper(network, job.settings, backend)
        largest = max(
            (batch for step in steps for batch in step), key=lambda each: each.source.numel() + each.target.numel()
        )
        stepper.step(0, [largest] * job.settings.accumulation, 0.0)
        began, done = time.monotonic(), 0
        for number, batches in enumerate(steps[:_TRIAL_STEPS], 1):
            stepper.step(number, batches, 0.0)
            done += _tokens(batches)
            late = torch.tensor(float(time.monotonic() - began > _TRIAL_SECONDS), device=backend.device)
            if backend.total(late):
                break
        setting, memory, seconds = (
            stepper.setting,
            peak_memory(backend.device) + _size(network) * bool(job.settings.ema),
            (time.monotonic() - began) * tokens / done,
        )
    parameters, disk = _size(network) // 4, _disk(job, network)
    return Estimate(setting, parameters, schedule.steps, round(schedule.warmup), tokens, memory, disk, seconds)


def require_room(job: Job, network: Network, backend: Backend, folder: Path) -> None:
    """Better to learn it now than after hours."""
    if (least := _least_memory(job.settings, network, backend)) > (size := memory_size(backend.device)):
        raise InputError(
            f"this model needs more than {least / 1e9:.1f} GB of memory, and {device_name(backend.device)} has "
            f"{size / 1e9:.1f} GB. Choose a smaller model, or Adafactor without β1."
        )
    free = shutil.disk_usage(folder).free + sum(each.stat().st_size for each in folder.glob("*.safetensors"))
    if (needed := _disk(job, network)) > free:
        raise KarumError(
            f"the disk that holds {folder} is too full: this run needs {needed / 1e6:,.0f} MB, "
            f"and has {free / 1e6:,.0f} MB. Free some space, or choose another --out."
        )


def _tokens(batches: list[Batch]) -> int:
    return sum(each.tokens for each in batches)


def _size(network: Network) -> int:
    return sum(each.nbytes for each in network.weights().values())


def _optimizer_copies(settings: TrainingSettings) -> int:
    return {"adamw": 2, "muon": 1, "adafactor": int(bool(settings.beta1))}[settings.optimizer]


def _least_memory(settings: TrainingSettings, network: Network, backend: Backend) -> int:
    """The weights, their average, their gradients and the optimiser's state, but no activations."""
    shards = backend.size if settings.parallel == "zero2" else 1
    return round(_size(network) * (1 + bool(settings.ema) + (1 + _optimizer_copies(settings)) / shards))


def _disk(job: Job, network: Network) -> int:
    """A new checkpoint beside the last, or the last beside the finished models; and the weights that are set aside."""
    settings, schedule = job.settings, job.schedule
    checkpoint = 1 + bool(settings.ema) + _optimizer_copies(settings)
    snapshots = len(schedule.averaged) + len(schedule.saved_epochs) + 2 * (settings.keep == "best")
    models = 1.25 * (1 + len(schedule.saved_epochs))
    return round(_size(network) * (checkpoint + snapshots + max(checkpoint, models)))


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown, since this device has too little memory to try a step"
    unit = next((name for name, length in _SECONDS_IN.items() if seconds > 2 * length), "seconds")
    return f"about {seconds / _SECONDS_IN[unit]:,.0f} {unit}, without scoring and saving"
