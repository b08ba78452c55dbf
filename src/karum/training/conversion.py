"""Write a trained transformer as a CTranslate2 model with 8-bit weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ctranslate2.specs import TransformerSpec
from torch import nn

from karum.training.transformer import Layer, Transformer


def write_ctranslate2(model: Transformer, pieces: Sequence[str], folder: Path, quantization: str = "int8") -> None:
    shape = model.shape
    spec = TransformerSpec.from_config((shape.encoder_layers, shape.decoder_layers), shape.heads)
    for table in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        table.weight = model.embedding.weight.detach().numpy()
    for side, layers, norm in (
        (spec.encoder, model.encoder, model.encoder_norm),
        (spec.decoder, model.decoder, model.decoder_norm),
    ):
        _set_norm(side.layer_norm, norm)
        for layer_spec, layer in zip(side.layer, layers, strict=True):
            assert isinstance(layer, Layer)
            _set_layer(layer_spec, layer)
    spec.register_source_vocabulary(list(pieces))
    spec.register_target_vocabulary(list(pieces))
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = model.encoder_norm.eps
    spec.validate()
    spec.optimize(quantization)
    spec.save(str(folder))


def _set_layer(spec: Any, layer: Layer) -> None:
    own, cross, feed = layer.self_attention, layer.cross_attention, layer.feed_forward
    _set_norm(spec.self_attention.layer_norm, own.norm)
    _set_linears(spec.self_attention.linear, own.query_key_value, own.output)
    if cross:
        _set_norm(spec.attention.layer_norm, cross.norm)
        _set_linears(spec.attention.linear, cross.query, cross.key_value, cross.output)
    _set_norm(spec.ffn.layer_norm, feed.norm)
    _set_linears([spec.ffn.linear_0, spec.ffn.linear_1], feed.expand, feed.contract)


def _set_norm(spec: Any, norm: nn.LayerNorm) -> None:
    spec.gamma, spec.beta = norm.weight.detach().numpy(), norm.bias.detach().numpy()


def _set_linears(specs: Sequence[Any], *linears: nn.Linear) -> None:
    for spec, linear in zip(specs, linears, strict=True):
        spec.weight = linear.weight.detach().numpy()
