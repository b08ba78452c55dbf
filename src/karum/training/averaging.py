"""Averages of a model's weights over time."""

from collections.abc import Iterable

from torch import Tensor

from karum.training.network import Weights


class MovingAverage:
    """The decay starts low, so that a short run's average is not mostly its first weights."""

    def __init__(self, weights: Weights, decay: float) -> None:
        self.weights, self._decay = {name: each.clone() for name, each in weights.items()}, decay

    def update(self, weights: Weights, step: int) -> None:
        decay = min(self._decay, (1 + step) / (10 + step))
        for name, average in self.weights.items():
            average.lerp_(weights[name], 1 - decay)


def mean_weights(snapshots: Iterable[Weights]) -> Weights:
    mean: dict[str, Tensor] = {}
    for count, weights in enumerate(snapshots, 1):
        for name, each in weights.items():
            mean[name] = mean.get(name, each).lerp(each, 1 / count)
    return mean
