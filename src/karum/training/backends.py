"""Share a step among the processes that a launcher started: one alone, DDP, or DeepSpeed ZeRO-2."""

import gc
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from functools import cache
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from karum.errors import InputError, KarumError
from karum.training.devices import best_device

_LONGEST_WAIT = timedelta(hours=6)  # The others wait while the first process scores a large model.
Loss = Callable[[nn.Module], Tensor]


class Backend:
    """One process, and what several must also do."""

    name = "one process"
    rank, size = 0, 1
    shards = 1  # Of the optimiser's state.

    def __init__(self) -> None:
        self.device = best_device()

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def prepare(self, module: nn.Module, optimizers: Sequence[Optimizer], clip: float, passes: int) -> None:
        """`passes` is how often each process calls `backward` in a step."""
        self._module, self._optimizers, self._clip = module, optimizers, clip

    def backward(self, loss: Loss, last: bool) -> Tensor:
        """Add the gradient of this part of the step's loss, and return that part."""
        torch.autograd.backward(value := loss(self._module))
        return value.detach()

    def step(self) -> float:
        """Returns the gradient's norm before clipping."""
        norm = nn.utils.clip_grad_norm_(self._module.parameters(), self._clip or torch.inf)
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        return float(norm)

    def release(self) -> None:
        """Let go of what was prepared, so that the next model has the memory."""
        self._module, self._optimizers = nn.Identity(), ()
        gc.collect()
        torch.cuda.empty_cache()

    def total(self, value: Tensor) -> float:
        return float(value)

    def wait(self) -> None:
        """For all the processes to get here."""

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        if not self.leads:
            self.wait()
        yield
        if self.leads:
            self.wait()


class Ddp(Backend):
    name = "DDP"

    def __init__(self, accelerator: Any) -> None:
        self._accelerator, self.device = accelerator, accelerator.device
        self.rank, self.size = accelerator.process_index, accelerator.num_processes

    def prepare(self, module: nn.Module, optimizers: Sequence[Optimizer], clip: float, passes: int) -> None:
        super().prepare(self._accelerator.prepare(module), optimizers, clip, passes)
        _expect(self._module, "DistributedDataParallel")

    def backward(self, loss: Loss, last: bool) -> Tensor:
        with nullcontext() if last else self._accelerator.no_sync(self._module):
            value = loss(self._module)
            torch.autograd.backward(value * self.size)  # DDP takes the mean of the processes' gradients.
        return value.detach()

    def release(self) -> None:
        self._accelerator.free_memory()
        super().release()

    def total(self, value: Tensor) -> float:
        return float(self._accelerator.reduce(value, "sum"))

    def wait(self) -> None:
        torch.distributed.barrier()


class Zero2(Ddp):
    """Each process keeps a share of the gradients and of the optimiser's state."""

    name = "DeepSpeed ZeRO-2"
    _engine: Any

    def prepare(self, module: nn.Module, optimizers: Sequence[Optimizer], clip: float, passes: int) -> None:
        self._accelerator.gradient_accumulation_steps = passes
        self._accelerator.state.deepspeed_plugin.deepspeed_config.update(
            gradient_accumulation_steps=passes, gradient_clipping=clip, train_batch_size=passes * self.size
        )
        self._engine, _ = self._accelerator.prepare(module, *optimizers)
        _expect(self._engine, "DeepSpeedEngine")
        self.shards, self._passes = self.size, passes

    def backward(self, loss: Loss, last: bool) -> Tensor:
        self._engine.set_gradient_accumulation_boundary(last)
        value = loss(self._engine)
        self._engine.backward(value * self.size * self._passes)  # DeepSpeed takes the mean of both.
        return value.detach()

    def step(self) -> float:
        self._engine.step()
        return float(self._engine.get_global_grad_norm())

    def release(self) -> None:
        self._engine = None
        super().release()


def start_backend(parallel: str) -> Backend:
    # transformers loads DeepSpeed wherever it is installed, and that remarks on stdout.
    logging.getLogger("DeepSpeed").addFilter(lambda record: record.levelno >= logging.ERROR)
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        return Backend()
    return (Zero2 if parallel == "zero2" else Ddp)(_accelerator(parallel))


@cache
def _accelerator(parallel: str) -> Any:
    from accelerate import Accelerator, DeepSpeedPlugin, InitProcessGroupKwargs, PartialState

    on_cpu, options = not torch.cuda.is_available(), {}
    if on_cpu:  # With `cpu=True`, Accelerator skips DeepSpeed; without it, it joins no processes.
        PartialState(cpu=True, timeout=_LONGEST_WAIT)
    if parallel == "zero2":
        if not find_spec("deepspeed"):
            raise InputError("zero2 needs DeepSpeed: run pip install deepspeed, or use --set training.parallel=ddp")
        import deepspeed

        # On a CPU it would compile this for a minute, and only its inference uses it.
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
        config = {
            "zero_optimization": {"stage": 2},
            "train_micro_batch_size_per_gpu": 1,
            "gradient_accumulation_steps": 1,
        }
        options["deepspeed_plugin"] = DeepSpeedPlugin(hf_ds_config=config)
    # The objective chooses the precision itself.
    accelerator = Accelerator(
        cpu=on_cpu and not options,
        mixed_precision="no",
        kwargs_handlers=[InitProcessGroupKwargs(timeout=_LONGEST_WAIT)],
        **options,
    )
    found, expected = accelerator.distributed_type.value, "DEEPSPEED" if options else "MULTI_"
    if not found.startswith(expected) or accelerator.num_processes != int(os.environ["WORLD_SIZE"]):
        raise InputError(f"training.parallel is {parallel}, but accelerate started {found}. Launch with torchrun.")
    return accelerator


def _expect(wrapped: object, kind: str) -> None:
    if type(wrapped).__name__ != kind:
        raise KarumError(f"accelerate gave a {type(wrapped).__name__} where a {kind} was asked for")
