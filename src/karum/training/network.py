"""What the loop needs of a model, whether it is new or pretrained."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

NO_TOKEN = -1  # What pads a batch, whatever the vocabulary.
Encoded = tuple[list[int], list[int]]
Weights = Mapping[str, Tensor]
Result = TypeVar("Result")


class Network(nn.Module):
    """Maps padded sources and targets to the logits, [tokens, vocabulary], of each real target token but the first."""

    recomputes = compiles = False

    def table(self) -> Tensor:
        """The input embeddings."""
        raise NotImplementedError

    def weights(self) -> dict[str, Tensor]:
        """Tied ones come once."""
        return {name: each.detach() for name, each in self.named_parameters()}

    def set_weights(self, weights: Weights) -> None:
        for name, own in self.weights().items():
            own.copy_(weights[name])

    def economise(self, recompute: bool, compile: bool) -> None:
        """Drop each layer's activations and work them out again; and fuse each layer's arithmetic."""
        self.recomputes, self.compiles = recompute, compile

    def _through(self, layer: Callable[..., Result], *inputs: object) -> Result:
        if self.compiles:
            layer = torch.compile(layer, dynamic=True)  # Layers of one kind share the compiled code.
        result: Result = checkpoint(layer, *inputs, use_reentrant=False) if self.recomputes else layer(*inputs)
        return result


class Architecture(Protocol):
    def encode(self, pairs: Sequence[tuple[str, str]], random: Random) -> list[Encoded]:
        """Each source as the encoder takes it, and each target from the decoder's first input to the end token."""

    def build(self) -> Network:
        """With the weights that training starts from."""

    def write(self, weights: Weights, folder: Path, final: bool) -> dict[str, Any]:
        """Write a model's files, and return what its card must say of them. One that isn't `final` is only scored."""
