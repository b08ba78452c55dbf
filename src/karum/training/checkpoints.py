"""A run's state on disk, with no pickle. Replacing one file commits a checkpoint, so a kill at any moment is safe."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from torch.optim import Optimizer

from karum.errors import InputError
from karum.formats.files import replacing
from karum.training.backends import Backend
from karum.training.batches import Position
from karum.training.network import Weights

_AVERAGE = "average/"


@dataclass(slots=True)
class State:
    position: Position = field(default_factory=Position)
    seconds: float = 0.0
    best_step: int = 0
    best_score: float = 0.0
    shards: int = 1


class Checkpoints:
    def __init__(self, folder: Path, backend: Backend) -> None:
        self._folder, self._backend = folder, backend
        self.path = folder / "checkpoint.safetensors"

    def save(self, state: State, weights: Weights, average: Weights, optimizers: Sequence[Optimizer]) -> None:
        backend, state.shards = self._backend, self._backend.shards
        if backend.rank < backend.shards:
            values = {
                f"{number}/{parameter}/{name}": value
                for number, optimizer in enumerate(optimizers)
                for parameter, entries in optimizer.state_dict()["state"].items()
                for name, value in entries.items()
            }
            tensors = {key: value for key, value in values.items() if isinstance(value, Tensor)}
            _write(self._optimizer_file(state), tensors, {key: values[key] for key in values.keys() - tensors.keys()})
        backend.wait()
        if backend.leads:
            _write(self.path, {**weights, **{_AVERAGE + name: each for name, each in average.items()}}, asdict(state))
        backend.wait()

    def load(self) -> tuple[State, Weights, Weights]:
        """The state, the weights and their moving average."""
        tensors, facts = _read(self.path)
        average = {key.removeprefix(_AVERAGE): tensors.pop(key) for key in list(tensors) if key.startswith(_AVERAGE)}
        return State(Position(**facts.pop("position")), **facts), tensors, average

    def load_optimizers(self, state: State, optimizers: Sequence[Optimizer]) -> None:
        if state.shards != self._backend.shards:
            raise InputError(f"{self._folder} can only be resumed in {state.shards} process(es), as it was begun")
        tensors, others = _read(self._optimizer_file(state))
        states = [optimizer.state_dict() for optimizer in optimizers]
        for key, value in (tensors | others).items():
            number, parameter, name = key.split("/")
            states[int(number)]["state"].setdefault(int(parameter), {})[name] = value
        for optimizer, loaded in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(loaded)

    def save_snapshot(self, step: int, weights: Weights) -> None:
        _write(self._folder / f"weights-{step}.safetensors", weights, {})

    def snapshot(self, step: int) -> Weights:
        return _read(self._folder / f"weights-{step}.safetensors")[0]

    def tidy(self, committed: State, snapshots: Iterable[int]) -> None:
        """Remove what neither the committed checkpoint nor the run needs."""
        for kind, kept in (("optimizer", {committed.position.step}), ("weights", {committed.best_step, *snapshots})):
            for path in self._folder.glob(f"{kind}-*.safetensors"):
                if int(path.stem.split("-")[1]) not in kept:
                    path.unlink()

    def _optimizer_file(self, state: State) -> Path:
        return self._folder / f"optimizer-{state.position.step}-{self._backend.rank % state.shards}.safetensors"


@contextmanager
def as_os_error() -> Iterator[None]:
    """safetensors has its own error for a full disk."""
    try:
        yield
    except SafetensorError as error:
        raise OSError(str(error)) from None


def _write(path: Path, tensors: Weights, facts: dict[str, Any]) -> None:
    # Under ZeRO the weights are views of one buffer, which safetensors refuses.
    apart = {
        name: each.to("cpu", copy=each.untyped_storage().nbytes() != each.nbytes).contiguous()
        for name, each in tensors.items()
    }
    with replacing(path) as draft:
        with as_os_error():
            save_file(apart, draft, {"facts": json.dumps(facts)})
        with draft.open("rb+") as file:
            os.fsync(file.fileno())


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            return {key: file.get_tensor(key).clone() for key in file.keys()}, json.loads(file.metadata()["facts"])  # noqa: SIM118
    except (SafetensorError, FileNotFoundError):
        raise InputError(f"the checkpoint {path} is damaged or missing. Remove its folder to start again.") from None
