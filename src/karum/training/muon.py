"""Muon (Jordan et al. 2024): momentum, made orthogonal, for the weight matrices.

`torch.optim.Muon` always iterates in bfloat16, which is many times slower on processors that lack it.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

from karum.training.devices import has_bfloat16

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 4


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape: dict[torch.Size, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        for matrix in group["params"]:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            momentum = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = matrix.grad.lerp(momentum, _MOMENTUM)
            if matrix.shape[0] > matrix.shape[1]:
                matrix, direction = matrix.T, direction.T
            by_shape[matrix.shape].append((matrix, direction))
        for shape, members in by_shape.items():
            updates = orthogonalize(torch.stack([direction for _, direction in members]))
            rate = group["lr"] * 0.2 * shape[1] ** 0.5  # Steps as large as AdamW's (Liu et al. 2025).
            for (matrix, _), update in zip(members, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=rate)


def orthogonalize(matrices: Tensor) -> Tensor:
    """Push the singular values of [count, rows, columns], rows ≤ columns, towards 1."""
    first, third, fifth = _NEWTON_SCHULZ
    if has_bfloat16(matrices.device):
        matrices = matrices.bfloat16()
    gram = matrices @ matrices.mT
    # This bound on the largest singular value is tighter than the usual norm, which saves an iteration.
    scale = gram.norm(dim=(1, 2), keepdim=True).clamp(min=1e-20)
    matrices, gram = matrices / scale.sqrt(), gram / scale
    for iteration in range(_ITERATIONS):
        if iteration:
            gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(gram, gram, gram, beta=third, alpha=fifth), matrices, beta=first
        )
    return matrices
