"""What training minimises."""

from torch import Tensor, nn
from torch.nn import functional

from karum.training.settings import TrainingSettings
from karum.training.tokenizer import PAD


def training_loss(model: nn.Module, source: Tensor, target: Tensor, settings: TrainingSettings) -> Tensor:
    """Smoothed cross-entropy, and with R-Drop (Liang et al. 2021) the divergence of two passes under dropout."""
    if settings.r_drop:
        source, target = source.repeat(2, 1), target.repeat(2, 1)
    expected = target[:, 1:][target[:, 1:] != PAD]
    logits = model(source, target).float()
    loss = functional.cross_entropy(logits, expected, label_smoothing=settings.label_smoothing)
    return loss + settings.r_drop * symmetric_divergence(*logits.chunk(2)) if settings.r_drop else loss


def symmetric_divergence(first: Tensor, second: Tensor) -> Tensor:
    """The mean of KL(p, q) and KL(q, p) for a token, from two sets of logits, [tokens, vocabulary]."""
    first, second = first.log_softmax(1), second.log_softmax(1)
    return ((first.exp() - second.exp()) * (first - second)).sum(1).mean() / 2
