"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_MASK_POOL, _LONGEST_SLICE = 1 << 22, 1 << 21


class Dropout(nn.Module):
    """Takes each mask from a random place in one long mask, since drawing it costs as much as a layer."""

    _pool: Tensor

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.register_buffer("_pool", functional.dropout(torch.ones(_MASK_POOL), rate), persistent=False)

    def _mask(self, like: Tensor) -> Tensor:
        sizes = [min(_LONGEST_SLICE, like.numel() - done) for done in range(0, like.numel(), _LONGEST_SLICE)]
        starts = torch.randint(_MASK_POOL - _LONGEST_SLICE, (len(sizes),)).tolist()
        slices = [self._pool[start : start + size] for start, size in zip(starts, sizes, strict=True)]
        return (slices[0] if len(slices) == 1 else torch.cat(slices)).view(like.shape)

    def _uses_pool(self, like: Tensor) -> bool:
        return self.training and self.rate > 0 and like.is_cpu and not torch.compiler.is_compiling()

    def forward(self, states: Tensor) -> Tensor:
        if self._uses_pool(states):
            return states * self._mask(states)
        return functional.dropout(states, self.rate, self.training)

    def add(self, residual: Tensor, update: Tensor) -> Tensor:
        if self._uses_pool(update):
            return torch.addcmul(residual, update, self._mask(update))
        return residual + self.forward(update)
