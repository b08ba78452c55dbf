"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_MASK_POOL = 1 << 22


class Dropout(nn.Module):
    """Takes each mask from a random place in one long mask, since drawing it costs as much as a layer."""

    _pool: Tensor

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.register_buffer("_pool", functional.dropout(torch.ones(_MASK_POOL), rate), persistent=False)

    def _mask(self, like: Tensor) -> Tensor:
        if 2 * like.numel() > _MASK_POOL:
            return functional.dropout(torch.ones_like(like), self.rate)
        start = int(torch.randint(_MASK_POOL - like.numel(), ()))
        return self._pool[start : start + like.numel()].view_as(like)

    def forward(self, states: Tensor) -> Tensor:
        if states.is_cuda:
            return functional.dropout(states, self.rate, self.training)
        return states * self._mask(states) if self.training else states

    def add(self, residual: Tensor, update: Tensor) -> Tensor:
        if update.is_cuda or not self.training:
            return residual + self.forward(update)
        return torch.addcmul(residual, update, self._mask(update))
