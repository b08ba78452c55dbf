"""The training loop, for every kind of model and any number of processes."""

import logging
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from karum.errors import KarumError
from karum.progress import progress_bar
from karum.training.averaging import MovingAverage, mean_weights
from karum.training.backends import Backend
from karum.training.checkpoints import Checkpoints, State
from karum.training.estimates import require_room
from karum.training.history import History
from karum.training.job import Job
from karum.training.network import Weights
from karum.training.stepping import Stepper

log = logging.getLogger(__name__)
Judge = Callable[[Weights], Mapping[str, float]]  # Gives `score`, and the share of outputs that were `empty`.


class DivergedError(KarumError):
    pass


@dataclass(frozen=True, slots=True)
class Outcome:
    weights: Weights
    steps: list[int]  # Those whose weights they are, or are the mean of.
    epochs: Mapping[int, Callable[[], Weights]]
    seconds: float


class Loop:
    """Resumes from the checkpoint in `folder`, if there is one. Only the leading process scores and logs."""

    def __init__(self, job: Job, backend: Backend, folder: Path, judge: Judge | None) -> None:
        self._job, self._backend, self._folder, self._judge = job, backend, folder, judge
        self._network, self._checkpoints, self._state = job.build(), Checkpoints(folder, backend), State()
        require_room(job, self._network, backend, folder)
        average: Weights = {}
        if resumes := self._checkpoints.path.exists():
            self._state, weights, average = self._checkpoints.load()
            self._network.set_weights(weights)
        self._stepper = Stepper(self._network, job.settings, backend)
        log.info("Training %s, for %s steps.", self._stepper.setting, f"{job.schedule.steps:,}")
        if resumes:
            self._checkpoints.load_optimizers(self._state, self._stepper.optimizers)
            log.info("Resuming from step %d.", self._state.position.step)
        self._committed, self._average = replace(self._state), None
        if job.settings.ema and backend.leads:
            start = {name: each.to(backend.device) for name, each in average.items()} or self._network.weights()
            self._average = MovingAverage(start, job.settings.ema)

    def run(self) -> None:
        schedule, state, leads = self._job.schedule, self._state, self._backend.leads
        history = History(self._folder, state.position.step) if leads else None
        first, began, mean_loss = state.position.step, time.monotonic() - state.seconds, 0.0
        with progress_bar("Training", schedule.steps, first) as advance:
            for batches, position in self._job.batches.steps(
                schedule, state.position, self._backend.device.type == "cuda"
            ):
                step, rate = position.step, schedule.learning_rate(position.step)
                epoch = state.position.epoch + 1
                loss, norm = self._stepper.step(step, batches, rate)
                self._require(math.isfinite(loss + norm), step)
                state.position, state.seconds = position, time.monotonic() - began
                if history:
                    place = {"step": step, "stage": schedule.stage(step), "epoch": epoch}
                    work = {"tokens": sum(each.tokens for each in batches), "seconds": round(state.seconds, 3)}
                    values = {"loss": round(loss, 6), "gradient_norm": round(norm, 6), "learning_rate": rate}
                    history.add(place | values | work | self._observe(step))
                if step in schedule.checkpoints:
                    self._save(step, history)
                mean_loss += (loss - mean_loss) / min(step - first, 50)
                advance(note=f"(epoch {epoch}, loss {mean_loss:.3f})")

    def outcome(self) -> Outcome:
        """For the leading process, after the run. It holds nothing on the device."""
        schedule, snapshot = self._job.schedule, self._checkpoints.snapshot
        steps = schedule.averaged or [self._state.best_step or schedule.steps]
        if steps == [schedule.steps]:
            weights: Weights = {name: each.cpu() for name, each in self._weights().items()}
        else:
            weights = mean_weights(map(snapshot, steps))
        epochs = {epoch: partial(snapshot, step) for epoch, step in schedule.saved_epochs.items()}
        return Outcome(weights, steps, epochs, self._state.seconds)

    def _weights(self) -> Weights:
        return self._average.weights if self._average else self._network.weights()

    def _observe(self, step: int) -> dict[str, Any]:
        """Average, score and set aside the weights, as the step calls for."""
        if self._average:
            self._average.update(self._network.weights(), step)
        result: Mapping[str, float] = {}
        if self._judge and step in self._job.schedule.evaluations:
            torch.cuda.empty_cache()
            result = self._judge(self._weights())
            log.info("Step %s: held-out score %.2f", f"{step:,}", result["score"])
            if self._job.settings.keep == "best" and result["empty"] < 1 and result["score"] >= self._state.best_score:
                self._state.best_step, self._state.best_score = step, result["score"]
        if step in self._snapshots():
            self._checkpoints.save_snapshot(step, self._weights())
            self._checkpoints.tidy(self._committed, self._snapshots())
        return dict(result)

    def _snapshots(self) -> set[int]:
        return {self._state.best_step, *self._job.schedule.averaged, *self._job.schedule.saved_epochs.values()}

    def _save(self, step: int, history: History | None) -> None:
        weights = self._network.weights()
        self._require(all(each.isfinite().all() for each in weights.values()), step)
        if history:
            history.plot(self._job.schedule.steps)
        self._checkpoints.save(
            self._state, weights, self._average.weights if self._average else {}, self._stepper.optimizers
        )
        self._committed = replace(self._state)
        if self._backend.leads:
            self._checkpoints.tidy(self._committed, self._snapshots())

    def _require(self, is_finite: bool, step: int) -> None:
        if not is_finite:
            kept = f" The last good checkpoint is kept in {self._folder}." * self._checkpoints.path.exists()
            raise DivergedError(
                f"the loss is not a number at step {step}.{kept} Run again with a lower training.learning_rate."
            )
