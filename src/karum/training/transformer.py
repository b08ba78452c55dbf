"""A small pre-norm transformer with one embedding table for source, target and output."""

import math
from functools import lru_cache, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from karum.training.dropout import Dropout
from karum.training.layout import Layout
from karum.training.network import NO_TOKEN, Network
from karum.training.settings import ModelSettings

Linear = partial(nn.Linear, bias=False)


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

    def forward(self, states: Tensor, dropout: Dropout, layout: Layout, *encoded: Tensor | Layout) -> Tensor:
        states = dropout.add(states, self.self_attention(states, layout))
        if self.cross_attention:
            states = dropout.add(states, self.cross_attention(states, layout, *encoded))
        return dropout.add(states, self.feed_forward(states))


class Transformer(Network):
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

    def table(self) -> Tensor:
        return self.embedding.weight

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        source_layout, target_layout = Layout(source != NO_TOKEN), Layout(target[:, 1:] != NO_TOKEN)
        memory = self.encoder_norm(self._run(self.encoder, source, source_layout))
        states = self._run(self.decoder, target[:, :-1], target_layout, memory, source_layout)
        return functional.linear(self.decoder_norm(states), self.embedding.weight)

    def _run(self, layers: nn.ModuleList, ids: Tensor, layout: Layout, *encoded: Tensor | Layout) -> Tensor:
        width = self.shape.width
        positions = sinusoids(ids.shape[1], width, ids.device)[layout.positions]
        embedded = self.embedding(ids.take(layout.places)) * math.sqrt(width)
        states = self.dropout.forward(embedded + positions)  # [tokens, width]
        for layer in layers:
            states = self._through(layer, states, self.dropout, layout, *encoded)
        return states


@lru_cache(maxsize=1024)
def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """[length, width], exactly as CTranslate2 makes them when a model stores none."""
    rates = torch.exp(-math.log(10_000) * torch.arange(width // 2) / (width // 2 - 1))
    angles = torch.arange(1, length + 1)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)
