"""The training loop, with checkpoints that a second run resumes from."""

import json
import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from karum.errors import InputError, KarumError
from karum.formats.files import replacing
from karum.progress import progress_bar
from karum.training.batches import Batches
from karum.training.devices import best_device, has_bfloat16, mixed_precision
from karum.training.muon import Muon
from karum.training.objectives import training_loss
from karum.training.settings import TrainingSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Position:
    step: int = 0
    epoch: int = 0
    batch: int = 0


def fit(model: nn.Module, batches: Batches, settings: TrainingSettings, checkpoint: Path) -> None:
    """Train any module that maps (source, target) to the logits of the real target tokens."""
    device = best_device()
    where = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    log.info("Training on %s, in %s.", where, "bfloat16" if has_bfloat16(device) else "float32")
    optimizers = _optimizers(model.to(device), settings)
    start = _restore(checkpoint, model, optimizers) if checkpoint.exists() else Position()
    stream = batches.starting_at(start.step, start.epoch, start.batch, ahead=device.type == "cuda")
    mean_loss = 0.0
    model.train()
    with progress_bar("Training", settings.steps, start.step) as advance:
        for step, batch in zip(range(start.step + 1, settings.steps + 1), stream, strict=False):
            torch.manual_seed(settings.seed << 32 | step)
            with mixed_precision(device):
                loss = training_loss(model, batch.source.to(device), batch.target.to(device), settings)
            if not math.isfinite(value := loss.item()):
                raise KarumError(f"the loss is not a number at step {step}. Lower training.learning_rate.")
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = learning_rate(step, settings)
                optimizer.step()
                optimizer.zero_grad()
            mean_loss += (value - mean_loss) / min(step - start.step, 50)
            advance(note=f"(epoch {batch.epoch + 1}, loss {mean_loss:.3f})")
            if step % max(1, settings.steps // settings.checkpoints) == 0:
                _save(checkpoint, model, optimizers, Position(step, batch.epoch, batch.index + 1))
    model.cpu().eval()


def learning_rate(step: int, settings: TrainingSettings) -> float:
    """Up in a straight line, then down in one."""
    warmup = max(1.0, settings.warmup_share * settings.steps)
    return settings.learning_rate * min(step / warmup, (settings.steps + 1 - step) / (settings.steps + 1 - warmup))


def _optimizers(model: nn.Module, settings: TrainingSettings) -> list[torch.optim.Optimizer]:
    matrices = [module.weight for module in model.modules() if isinstance(module, nn.Linear)]
    others = [parameter for parameter in model.parameters() if not any(parameter is matrix for matrix in matrices)]
    return [
        Muon(matrices, settings.learning_rate, settings.weight_decay),
        torch.optim.AdamW(others, settings.learning_rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]


def _save(path: Path, model: nn.Module, optimizers: Sequence[torch.optim.Optimizer], position: Position) -> None:
    tensors = dict(model.state_dict())
    for number, optimizer in enumerate(optimizers):
        for parameter, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": value for name, value in state.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"position": json.dumps(asdict(position))}))


def _restore(path: Path, model: nn.Module, optimizers: Sequence[torch.optim.Optimizer]) -> Position:
    try:
        tensors = load_file(path)
        with safe_open(path, "pt") as file:
            position = Position(**json.loads(file.metadata()["position"]))
    except SafetensorError:
        raise InputError(f"the checkpoint {path} is damaged. Remove its folder to start again.") from None
    states = [optimizer.state_dict() for optimizer in optimizers]
    for key in [key for key in tensors if "/" in key]:
        number, parameter, name = key.split("/")
        states[int(number)]["state"].setdefault(int(parameter), {})[name] = tensors.pop(key)
    model.load_state_dict(tensors)
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    log.info("Resuming from step %d.", position.step)
    return position
