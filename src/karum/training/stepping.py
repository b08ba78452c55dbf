"""One step of the optimiser. It is the same step however many processes share it."""

import math
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from karum.errors import KarumError
from karum.training.backends import Backend
from karum.training.batches import Batch
from karum.training.devices import device_name, steady_attention, uses_bfloat16
from karum.training.network import Network
from karum.training.objectives import Objective
from karum.training.optimizers import make_optimizers
from karum.training.settings import TrainingSettings


class Stepper:
    def __init__(self, network: Network, settings: TrainingSettings, backend: Backend) -> None:
        self._settings, self._backend = settings, backend
        bfloat16 = uses_bfloat16(settings.precision, backend.device)
        self.setting = f"on {device_name(backend.device)}, in {'bfloat16' if bfloat16 else 'float32'}"
        if backend.size > 1:
            self.setting += f", in {backend.size} processes with {backend.name}"
        network.economise(settings.gradient_checkpointing, settings.compile)
        self._objective = Objective(network, settings, bfloat16).to(backend.device).train()
        self.optimizers = make_optimizers(network, settings)
        # Teams of processes take the step's batches in turn, and within a team each takes some rows.
        self._teams = math.gcd(settings.accumulation, backend.size)
        self._passes = 2 if settings.pgd_steps else 1
        backend.prepare(
            self._objective, self.optimizers, settings.clip, self._passes * settings.accumulation // self._teams
        )

    def step(self, number: int, batches: Sequence[Batch], learning_rate: float) -> tuple[float, float]:
        """Returns the mean loss of a target token, and the gradient's norm."""
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate
        try:
            with steady_attention():
                return self._backend.total(self._accumulate(number, batches)), self._backend.step()
        except torch.OutOfMemoryError:
            advice = (
                "Resume with training.gradient_checkpointing, or start anew with smaller batches and more accumulation."
            )
            raise KarumError(f"the GPU ran out of memory at step {number}. {advice}") from None
        except RuntimeError as error:
            if not type(error).__module__.startswith(("torch._dynamo", "torch._inductor")):
                raise
            reason = str(error).strip().partition("\n")[0]
            raise KarumError(f"compiling failed: {reason}. Turn training.compile off.") from None

    def _accumulate(self, number: int, batches: Sequence[Batch]) -> Tensor:
        backend, scale = self._backend, 1 / (self._passes * sum(each.predictions for each in batches))
        (part, team), parts = divmod(backend.rank, self._teams), backend.size // self._teams
        total = torch.zeros((), device=backend.device)
        for index in range(team, len(batches), self._teams):
            torch.manual_seed(hash((self._settings.seed, number, index, part)))
            # A process with no row of its own must still take part, so it repeats one at no weight.
            has_rows = part < len(batches[index].source)
            rows = slice(part, None, parts) if has_rows else slice(1)
            source, target = (ids[rows].to(backend.device) for ids in (batches[index].source, batches[index].target))
            loss = partial(_scaled, scale * has_rows, source, target)
            last, attacks = index + self._teams >= len(batches), self._settings.pgd_steps > 0
            total += backend.backward(loss, last and not attacks)
            if attacks:
                with self._objective.shifted(self._objective.attack(source, target)):
                    total += backend.backward(loss, last)
        return total


def _scaled(scale: float, source: Tensor, target: Tensor, objective: nn.Module) -> Tensor:
    loss: Tensor = objective(source, target)
    return scale * loss
