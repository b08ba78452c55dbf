"""What training minimises, and the attack that makes it harder."""

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from karum.training.devices import mixed_precision
from karum.training.network import NO_TOKEN, Network
from karum.training.settings import TrainingSettings


class Objective(nn.Module):
    def __init__(self, network: Network, settings: TrainingSettings, bfloat16: bool) -> None:
        super().__init__()
        self.network, self._settings, self._bfloat16 = network, settings, bfloat16
        self._table = next(name for name, each in network.named_parameters() if each is network.table())

    def forward(self, source: Tensor, target: Tensor, shift: Tensor | None = None) -> Tensor:
        """Summed over the target's tokens, with `shift` added to the embeddings.

        R-Drop (Liang et al. 2021) takes the mean of two passes under dropout, and adds their divergence.
        """
        if not self._settings.r_drop:
            return self._cross_entropy(self._logits(source, target, shift), target)
        logits = self._logits(source.repeat(2, 1), target := target.repeat(2, 1), shift)
        return self._cross_entropy(logits, target) / 2 + self._settings.r_drop * symmetric_divergence(*logits.chunk(2))

    def attack(self, source: Tensor, target: Tensor) -> Tensor:
        """PGD (Madry et al. 2018): a shift of the embeddings, within a ball, that raises the loss.

        The weights themselves are never changed, so there is nothing to restore, whatever stops the run.
        """
        settings, shift = self._settings, torch.zeros_like(self.network.table())
        for _ in range(settings.pgd_steps):
            loss = self._cross_entropy(self._logits(source, target, shift.requires_grad_()), target)
            (gradient,) = torch.autograd.grad(loss, shift)
            shift = shift.detach() + settings.pgd_step_size * gradient / gradient.norm().clamp(min=1e-20)
            shift *= (settings.pgd_radius / shift.norm()).clamp(max=1)
        return shift

    def _logits(self, source: Tensor, target: Tensor, shift: Tensor | None) -> Tensor:
        with mixed_precision(source.device, self._bfloat16):
            if shift is None:
                logits = self.network(source, target)
            else:
                logits = functional_call(self.network, {self._table: self.network.table() + shift}, (source, target))
        result: Tensor = logits.float()
        return result

    def _cross_entropy(self, logits: Tensor, target: Tensor) -> Tensor:
        expected = target[:, 1:][target[:, 1:] != NO_TOKEN]
        return functional.cross_entropy(
            logits, expected, reduction="sum", label_smoothing=self._settings.label_smoothing
        )


def symmetric_divergence(first: Tensor, second: Tensor) -> Tensor:
    """The mean of KL(p, q) and KL(q, p), summed over the tokens of two sets of logits, [tokens, vocabulary]."""
    first, second = first.log_softmax(1), second.log_softmax(1)
    return ((first.exp() - second.exp()) * (first - second)).sum() / 2
