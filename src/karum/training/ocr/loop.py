"""Train the line recogniser, with checkpoints, and save it for onnxruntime."""

import warnings
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader

from karum.cores import core_count
from karum.errors import KarumError
from karum.formats.files import replacing
from karum.mining.ocr.strips import HEIGHT, Trait
from karum.progress import progress_bar
from karum.training.devices import best_device
from karum.training.muon import Muon
from karum.training.ocr.examples import WIDTH, Batch, Examples
from karum.training.ocr.network import LineNetwork

_RATE, _WARM_UP, _COOLING = 3e-3, 60, 0.5  # The last is a share of the steps.
_STEPS_BETWEEN_CHECKPOINTS = 250


def fit(examples: Examples, steps: int, checkpoint: Path) -> LineNetwork:
    torch.manual_seed(0)
    network, device, done = LineNetwork(), best_device(), 0
    if checkpoint.exists():  # The optimisers start afresh, and warm up again.
        weights = load_file(checkpoint)
        done = int(weights.pop("step"))
        network.load_state_dict(weights)
    network.to(device)
    matrices = [module.weight for module in network.modules() if isinstance(module, nn.Linear)]
    others = [each for each in network.parameters() if not any(each is matrix for matrix in matrices)]
    optimizers = [Muon(matrices, _RATE, 0.05), torch.optim.AdamW(others, _RATE, (0.9, 0.98), weight_decay=0.01)]
    workers = max(1, core_count() - 1) if device.type == "cuda" else max(1, core_count() // 6)
    batches = DataLoader(examples, None, sampler=range(done, steps), num_workers=workers, prefetch_factor=4)
    recent = 0.0
    with progress_bar("Step", steps, done) as advance:
        for step, batch in enumerate(batches, done + 1):
            loss, reading = _losses(network, Batch(*(each.to(device) for each in batch)))
            if not loss.isfinite():
                raise KarumError(f"the loss is not a number at step {step:,}; the last checkpoint is kept")
            network.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            rate = _RATE * min((step - done) / _WARM_UP, 1, (steps + 1 - step) / (_COOLING * steps))
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
            recent += (reading.item() - recent) / min(step - done, 100)
            advance(note=f"loss {recent:.4f}")
            if step % _STEPS_BETWEEN_CHECKPOINTS == 0 or step == steps:
                with replacing(checkpoint) as draft:
                    save_file({**network.state_dict(), "step": torch.tensor(step)}, draft)
    return network.cpu().eval()


def _losses(network: LineNetwork, batch: Batch) -> tuple[Tensor, Tensor]:
    """The whole, and CTC's part of it, for each character."""
    classes, traits = network(batch.strips)
    line = torch.repeat_interleave(batch.lengths)
    legible = batch.traits[:, Trait.LEGIBLE]
    frames = torch.full_like(batch.lengths, classes.shape[1])
    by_line = functional.ctc_loss(
        classes.transpose(0, 1), batch.classes, frames, batch.lengths, reduction="none", zero_infinity=True
    )
    reading = (by_line[line] / batch.lengths[line] * legible).mean()
    # CTC alone may name a character anywhere near it; this keeps it at its middle, which gives words their boxes.
    placing = -classes[line, batch.frames, batch.classes]
    # It may still be named a frame early or late.
    jitter = (0.7 * torch.randn_like(legible)).round().clamp(-1, 1).long()
    told = traits[line, (batch.frames + jitter).clamp(0, classes.shape[1] - 1)]
    flags = functional.binary_cross_entropy_with_logits(
        told[:, : Trait.LOG_SIZE], batch.traits[:, : Trait.LOG_SIZE], reduction="none"
    )
    measures = (told - batch.traits)[:, Trait.LOG_SIZE :].abs().sum(1)
    beside = 0.2 * placing + 0.1 * flags[:, : Trait.RAISED].sum(1) + 0.5 * flags[:, Trait.RAISED : Trait.LEGIBLE].sum(1)
    return reading + ((beside + 0.3 * measures) * legible + 0.2 * flags[:, Trait.LEGIBLE]).mean(), reading


def export(network: LineNetwork, path: Path) -> None:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning), replacing(path) as draft:
        torch.onnx.export(
            network,
            (torch.zeros(1, 1, HEIGHT, WIDTH),),
            draft,
            input_names=["strip"],
            output_names=["classes", "traits"],
            dynamic_axes={"strip": {3: "columns"}, "classes": {1: "frames"}, "traits": {1: "frames"}},
            dynamo=False,  # The newer exporter writes the source's paths into the file.
        )
