"""How long each stage is, the learning rate, and at which steps things are saved and scored."""

import logging
import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate

from karum.datasets.settings import Stage
from karum.errors import InputError
from karum.training.settings import TrainingSettings

log = logging.getLogger(__name__)


class Schedule:
    def __init__(self, settings: TrainingSettings, stages: Sequence[Stage], steps_in_epoch: Callable[[int], float]):
        steps_in_epoch, last = cache(steps_in_epoch), len(stages) + 1

        def steps_of(epochs: float, stage: int) -> int:
            return math.ceil(epochs * steps_in_epoch(stage))

        fixed = [steps_of(stage.epochs, number) if stage.epochs else 0 for number, stage in enumerate(stages, 1)]
        shared = sum(stage.share or 0 for stage in stages)
        self.steps = settings.steps or math.ceil((sum(fixed) + steps_of(settings.epochs or 0, last)) / (1 - shared))
        lengths = [
            own or max(1, round((stage.share or 0) * self.steps)) for own, stage in zip(fixed, stages, strict=True)
        ]
        if sum(lengths) >= self.steps:
            raise InputError(
                f"the first stages take {sum(lengths):,} steps, and leave none of {self.steps:,} for the last"
            )
        self.stage_ends = [*accumulate(lengths), self.steps]

        warmup = steps_of(settings.warmup_epochs, 1) if settings.warmup_epochs else settings.warmup_steps
        self.warmup = max(1.0, warmup or (settings.warmup_share or 0) * self.steps)
        if self.warmup > self.steps:
            log.warning("the warm-up is longer than the run, so training.learning_rate is never reached")
        self._peak = settings.learning_rate
        self.checkpoints, self.evaluations = self._spread(settings.checkpoints), self._spread(settings.evaluations)
        self.averaged = sorted(self.checkpoints)[-settings.average_last :] if settings.keep == "average" else []
        self.saved_epochs: dict[int, int] = {}  # The step at which each ends.
        for epoch in settings.save_epochs:
            count = math.ceil(settings.epochs or (self.steps - sum(lengths)) / steps_in_epoch(last))
            if epoch > count:
                raise InputError(f"training.save_epochs names epoch {epoch}, but there are only {count}")
            if (number := epoch if epoch > 0 else count + 1 + epoch) > 0:
                self.saved_epochs[number] = min(self.steps, sum(lengths) + steps_of(number, last))

    def _spread(self, count: int) -> set[int]:
        count = min(count, self.steps)
        return {self.steps * number // count for number in range(1, count + 1)}

    def stage(self, step: int) -> int:
        return next(number for number, end in enumerate(self.stage_ends, 1) if step <= end)

    def learning_rate(self, step: int) -> float:
        """Up in a straight line, then down in one."""
        return self._peak * min(step / self.warmup, (self.steps + 1 - step) / max(1, self.steps + 1 - self.warmup))
