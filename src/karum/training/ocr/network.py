"""The line recogniser. It is convolutional throughout and sees some six characters to each side."""

import unicodedata

import torch
from torch import Tensor, nn
from torch.nn import functional

from karum.mining.ocr.strips import HEIGHT, Trait
from karum.training.ocr.texts import ALPHABET

_WIDTH, _HIDDEN, _BLOCKS, _REACH = 160, 384, 5, 7


class _Convolution(nn.Module):
    """Its kernel is kept as a matrix, for Muon."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: tuple[int, int]) -> None:
        super().__init__()
        self.kernel, self.norm = nn.Linear(size * size * inputs, outputs, bias=False), nn.BatchNorm2d(outputs)
        self._shape, self._stride = (outputs, size, size, inputs), stride

    def forward(self, maps: Tensor) -> Tensor:
        kernel = self.kernel.weight.view(self._shape).permute(0, 3, 1, 2)
        maps = functional.conv2d(maps, kernel, stride=self._stride, padding=(self._shape[1] - 1) // 2)
        return functional.relu(self.norm(maps), inplace=True)


class _Block(nn.Module):
    """As in ConvNeXt (Liu et al. 2022), along the line."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Conv2d(_WIDTH, _WIDTH, (1, _REACH), padding=(0, _REACH // 2), groups=_WIDTH)
        self.norm, self.up, self.down = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _HIDDEN), nn.Linear(_HIDDEN, _WIDTH)

    def forward(self, states: Tensor) -> Tensor:  # [lines, frames, width]
        mixed = self.mix(states[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0]
        change: Tensor = self.down(functional.relu(self.up(self.norm(mixed))))
        return states + change


class LineNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.eye = nn.Sequential(
            _Convolution(1, 16, 4, (2, 2)), _Convolution(16, 48, 3, (2, 2)), _Convolution(48, 64, 3, (2, 1))
        )
        self.columns = nn.Linear(64 * HEIGHT // 8, _WIDTH)
        self.blocks = nn.Sequential(*(_Block() for _ in range(_BLOCKS)), nn.LayerNorm(_WIDTH))
        self.parts: Tensor
        self.register_buffer("parts", _parts(), persistent=False)
        self.characters = nn.Parameter(0.05 * torch.randn(len(self.parts), _WIDTH))
        self.traits = nn.Parameter(torch.zeros(_WIDTH, len(Trait)))
        # Most frames are blank.
        self.bias = nn.Parameter(4 * torch.eye(len(ALPHABET) + 1)[0])

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        """[lines, 1, HEIGHT, columns] to log-probabilities [lines, frames, classes] and [lines, frames, Trait]."""
        maps = self.eye(strips)  # [lines, channels, rows, frames]
        states = self.blocks(self.columns(maps.permute(0, 3, 2, 1).flatten(2)))
        logits = states @ (self.characters.T @ self.parts) + self.bias
        return logits.log_softmax(-1), states @ self.traits


def _parts() -> Tensor:
    """[parts, classes]. A class scores as itself, its letter and its accent, so that Ṣ learns from S and ṭ."""
    made_of = [{"blank"}, *({each, *unicodedata.normalize("NFD", each)} for each in ALPHABET)]
    return torch.tensor([[float(part in each) for each in made_of] for part in sorted(set().union(*made_of))])
