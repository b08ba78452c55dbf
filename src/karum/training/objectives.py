"""What training minimises, and the attack that makes it harder."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from karum.training.network import NO_TOKEN, Network
from karum.training.settings import TrainingSettings


class Objective(nn.Module):
    def __init__(self, network: Network, settings: TrainingSettings, bfloat16: bool) -> None:
        super().__init__()
        self.network, self._settings, self._bfloat16 = network, settings, bfloat16

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Summed over the target's tokens.

        R-Drop (Liang et al. 2021) takes the mean of two passes under dropout, and adds their divergence.
        """
        if not self._settings.r_drop:
            return self._cross_entropy(self._logits(source, target), target)
        logits = self._logits(source.repeat(2, 1), target := target.repeat(2, 1))
        return self._cross_entropy(logits, target) / 2 + self._settings.r_drop * symmetric_divergence(*logits.chunk(2))

    def attack(self, source: Tensor, target: Tensor) -> Tensor:
        """PGD (Madry et al. 2018): a shift of the embeddings, within a ball, that raises the loss."""
        settings, shift = self._settings, torch.zeros_like(self.network.table())
        for _ in range(settings.pgd_steps):
            with self.shifted(shift):
                loss = self._cross_entropy(self._logits(source, target), target)
                (gradient,) = torch.autograd.grad(loss, self.network.table())
            shift += settings.pgd_step_size * gradient / gradient.norm().clamp(min=1e-20)
            shift *= (settings.pgd_radius / shift.norm()).clamp(max=1)
        return shift

    @contextmanager
    def shifted(self, shift: Tensor) -> Iterator[None]:
        table = self.network.table().detach()
        original = table.clone()
        table += shift
        try:
            yield
        finally:
            table.copy_(original)

    def _logits(self, source: Tensor, target: Tensor) -> Tensor:
        with torch.autocast(source.device.type, torch.bfloat16, enabled=self._bfloat16):
            logits: Tensor = self.network(source, target)
        return logits.float()

    def _cross_entropy(self, logits: Tensor, target: Tensor) -> Tensor:
        expected = target[:, 1:][target[:, 1:] != NO_TOKEN]
        return functional.cross_entropy(
            logits, expected, reduction="sum", label_smoothing=self._settings.label_smoothing
        )


def symmetric_divergence(first: Tensor, second: Tensor) -> Tensor:
    """The mean of KL(p, q) and KL(q, p), summed over the tokens of two sets of logits, [tokens, vocabulary]."""
    first, second = first.log_softmax(1), second.log_softmax(1)
    return ((first.exp() - second.exp()) * (first - second)).sum() / 2
