"""A small pre-norm transformer with one embedding table for source, target and output.

Between attentions the tokens of a batch lie end to end, so that no arithmetic is spent on padding.
"""

import math
from functools import lru_cache, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from karum.training.dropout import Dropout
from karum.training.settings import ModelSettings
from karum.training.tokenizer import PAD

Linear = partial(nn.Linear, bias=False)


class Layout:
    """Where each real token of a padded batch stands."""

    def __init__(self, real: Tensor) -> None:
        self.real = real  # [batch, length]
        self.places = real.flatten().nonzero().squeeze(1)  # [tokens]
        self.positions = self.places % real.shape[1]
        # Padding repeats a real token, which the attention masks hide.
        self._tokens = real.flatten().cumsum(0) - 1

    def split_heads(self, packed: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
        """[tokens, parts × width] to `parts` tensors of [batch, heads, length, width / heads]."""
        padded = packed.index_select(0, self._tokens).view(*self.real.shape, parts, heads, -1)
        return tuple(part.transpose(1, 2) for part in padded.unbind(2))

    def join_heads(self, padded: Tensor) -> Tensor:
        return padded.transpose(1, 2).reshape(self.real.numel(), -1).index_select(0, self.places)


class SelfAttention(nn.Module):
    def __init__(self, shape: ModelSettings, causal: bool) -> None:
        super().__init__()
        self.heads, self.causal = shape.heads, causal
        self.norm = nn.LayerNorm(shape.width)
        self.query_key_value = Linear(shape.width, 3 * shape.width)
        self.output = Linear(shape.width, shape.width)

    def forward(self, states: Tensor, layout: Layout) -> Tensor:
        query, key, value = layout.split_heads(self.query_key_value(self.norm(states)), 3, self.heads)
        mask = None if self.causal else layout.real[:, None, None, :]
        attended = functional.scaled_dot_product_attention(query, key, value, mask, is_causal=self.causal)
        return self.output.forward(layout.join_heads(attended))


class CrossAttention(nn.Module):
    def __init__(self, shape: ModelSettings) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.query = Linear(shape.width, shape.width)
        self.key_value = Linear(shape.width, 2 * shape.width)
        self.output = Linear(shape.width, shape.width)

    def forward(self, states: Tensor, layout: Layout, memory: Tensor, source: Layout) -> Tensor:
        (query,) = layout.split_heads(self.query(self.norm(states)), 1, self.heads)
        key, value = source.split_heads(self.key_value(memory), 2, self.heads)
        attended = functional.scaled_dot_product_attention(query, key, value, source.real[:, None, None, :])
        return self.output.forward(layout.join_heads(attended))


class FeedForward(nn.Module):
    def __init__(self, shape: ModelSettings) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.expand = Linear(shape.width, shape.feed_forward)
        self.contract = Linear(shape.feed_forward, shape.width)

    def forward(self, states: Tensor) -> Tensor:
        return self.contract.forward(functional.relu(self.expand(self.norm(states))))


class Layer(nn.Module):
    def __init__(self, shape: ModelSettings, decodes: bool) -> None:
        super().__init__()
        self.self_attention = SelfAttention(shape, causal=decodes)
        self.cross_attention = CrossAttention(shape) if decodes else None
        self.feed_forward = FeedForward(shape)


class Transformer(nn.Module):
    def __init__(self, shape: ModelSettings, vocabulary: int, dropout: float) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(vocabulary, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.encoder = nn.ModuleList(Layer(shape, decodes=False) for _ in range(shape.encoder_layers))
        self.decoder = nn.ModuleList(Layer(shape, decodes=True) for _ in range(shape.decoder_layers))
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder_norm = nn.LayerNorm(shape.width)
        self.dropout = Dropout(dropout)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """The logits, [tokens, vocabulary], of each real target token after the first."""
        source_layout, target_layout = Layout(source != PAD), Layout(target[:, 1:] != PAD)
        memory = self.encoder_norm(self._run(self.encoder, source, source_layout))
        states = self._run(self.decoder, target[:, :-1], target_layout, memory, source_layout)
        return functional.linear(self.decoder_norm(states), self.embedding.weight)

    def _run(self, layers: nn.ModuleList, ids: Tensor, layout: Layout, *encoded: Tensor | Layout) -> Tensor:
        width = self.shape.width
        positions = sinusoids(ids.shape[1], width, ids.device)[layout.positions]
        embedded = self.embedding(ids.take(layout.places)) * math.sqrt(width)
        states = self.dropout.forward(embedded + positions)  # [tokens, width]
        for layer in layers:
            assert isinstance(layer, Layer)
            states = self.dropout.add(states, layer.self_attention(states, layout))
            if layer.cross_attention:
                states = self.dropout.add(states, layer.cross_attention(states, layout, *encoded))
            states = self.dropout.add(states, layer.feed_forward(states))
        return states


@lru_cache(maxsize=1024)
def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """[length, width], exactly as CTranslate2 makes them when a model stores none."""
    rates = torch.exp(-math.log(10_000) * torch.arange(width // 2) / (width // 2 - 1))
    angles = torch.arange(1, length + 1)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)
