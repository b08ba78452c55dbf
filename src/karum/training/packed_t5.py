"""T5, mT5 and ByT5, run on their Hugging Face weights with no arithmetic on padding and with fused operations."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from karum.training.dropout import Dropout
from karum.training.layout import Layout
from karum.training.network import NO_TOKEN, Network


class PackedT5(Network):
    def __init__(self, model: Any, dropout: float) -> None:
        super().__init__()
        self.model, self.dropout = model, Dropout(dropout)

    def table(self) -> Tensor:
        weight: Tensor = self.model.shared.weight
        return weight

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        model = self.model
        source_layout, target_layout = Layout(source != NO_TOKEN), Layout(target[:, 1:] != NO_TOKEN)
        padding = _additive(source_layout.real[:, None, None, :])  # [batch, 1, 1, source length]
        memory = self._run(model.encoder, source, source_layout, padding)
        length = target.shape[1] - 1
        future = _additive(torch.ones(length, length, dtype=torch.bool, device=target.device).tril())
        states = self._run(model.decoder, target[:, :-1], target_layout, future, memory, source_layout, padding)
        if getattr(model.config, "scale_decoder_outputs", False):
            states = states * model.config.d_model**-0.5
        return functional.linear(states, model.lm_head.weight)

    def _run(self, stack: Any, ids: Tensor, layout: Layout, mask: Tensor, *encoded: Tensor | Layout) -> Tensor:
        states = self.dropout.forward(stack.embed_tokens(ids.take(layout.places)))  # [tokens, width]
        length = ids.shape[1]
        bias = stack.block[0].layer[0].SelfAttention.compute_bias(length, length).contiguous() + mask
        if torch.is_autocast_enabled(ids.device.type):  # Once, and not in every layer.
            bias = bias.to(torch.get_autocast_dtype(ids.device.type))
        for block in stack.block:
            states = self.dropout.add(*self._through(self._block, block.layer, states, layout, bias, *encoded))
        return self.dropout.forward(_norm(stack.final_layer_norm, states))

    def _block(self, parts: Any, states: Tensor, layout: Layout, bias: Tensor, *encoded: Any) -> tuple[Tensor, Tensor]:
        """The last sum is left to the caller, so that checkpointing need not redo the product before it."""
        normed = _norm(parts[0].layer_norm, states)
        states = self.dropout.add(states, self._attend(parts[0].SelfAttention, normed, layout, normed, layout, bias))
        if encoded:
            normed = _norm(parts[1].layer_norm, states)
            states = self.dropout.add(states, self._attend(parts[1].EncDecAttention, normed, layout, *encoded))
        normed, dense = _norm(parts[-1].layer_norm, states), parts[-1].DenseReluDense
        if self.model.config.is_gated_act:
            hidden = self._activate(dense, dense.wi_0(normed)) * dense.wi_1(normed)
        else:
            hidden = self._activate(dense, dense.wi(normed))
        return states, dense.wo(self.dropout.forward(hidden))

    def _activate(self, dense: Any, states: Tensor) -> Tensor:
        is_gelu = self.model.config.dense_act_fn == "gelu_new"  # transformers spells it out in eight operations.
        return functional.gelu(states, approximate="tanh") if is_gelu else dense.act(states)

    def _attend(self, weights: Any, states: Tensor, own: Layout, memory: Tensor, other: Layout, bias: Tensor) -> Tensor:
        (query,) = own.split_heads(weights.q(states), 1, weights.n_heads)  # [batch, heads, length, head width]
        (key,), (value,) = (other.split_heads(part(memory), 1, weights.n_heads) for part in (weights.k, weights.v))
        if query.is_cpu:  # Where the fused kernel has neither dropout nor a gradient for the bias.
            attended = self.dropout.forward((query @ key.mT).add_(bias).softmax(3)) @ value
        else:
            rate = self.dropout.rate * self.training
            attended = functional.scaled_dot_product_attention(query, key, value, bias, rate, scale=1.0)
        result: Tensor = weights.o(own.join_heads(attended))
        return result


def _norm(norm: Any, states: Tensor) -> Tensor:
    return functional.rms_norm(states, norm.weight.shape, norm.weight, norm.variance_epsilon)


def _additive(allowed: Tensor) -> Tensor:
    return torch.where(allowed, 0.0, -torch.inf)
