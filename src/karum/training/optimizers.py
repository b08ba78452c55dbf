"""The optimisers that a recipe can name."""

import torch
from torch import nn
from torch.optim import Optimizer

from karum.training.muon import Muon
from karum.training.network import Network
from karum.training.settings import TrainingSettings


def make_optimizers(network: Network, settings: TrainingSettings) -> list[Optimizer]:
    rate, decay, betas = settings.learning_rate, settings.weight_decay, (settings.beta1, settings.beta2)
    parameters = [each for each in network.parameters() if each.requires_grad]
    if settings.optimizer == "muon":
        matrices = [
            module.weight
            for name, module in network.named_modules()
            if isinstance(module, nn.Linear) and not name.endswith("lm_head")
        ]
        others = [each for each in parameters if not any(each is matrix for matrix in matrices)]
        return [Muon(matrices, rate, decay), torch.optim.AdamW(others, rate, betas, weight_decay=0.01, fused=True)]
    groups = [
        {"params": [each for each in parameters if each.ndim > 1], "weight_decay": decay},
        {"params": [each for each in parameters if each.ndim <= 1], "weight_decay": 0.0},
    ]
    if settings.optimizer == "adamw":
        return [torch.optim.AdamW(groups, rate, betas, fused=True)]
    from transformers.optimization import Adafactor  # torch's own has no β1, and scales each step by the weights.

    return [Adafactor(groups, rate, beta1=settings.beta1 or None, relative_step=False, scale_parameter=False)]
