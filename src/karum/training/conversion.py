"""Write a trained transformer as a CTranslate2 model with 8-bit weights, and read one back."""

import struct
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from ctranslate2.specs import TransformerSpec
from numpy.typing import NDArray
from torch import Tensor, nn

from karum.errors import InputError
from karum.training.transformer import Layer, Transformer

_BINARY_VERSION = 6
_TYPES = ("float32", "int8", "int16", "int32", "float16")  # In the order of CTranslate2's numbers for them.
_Named = Iterator[tuple[str, Tensor]]


def write_ctranslate2(model: Transformer, pieces: Sequence[str], folder: Path, quantization: str = "int8") -> None:
    shape = model.shape
    spec = TransformerSpec.from_config((shape.encoder_layers, shape.decoder_layers), shape.heads)
    for name, weight in _variables(model):
        *path, key = name.split("/")
        setattr(reduce(_part, path, spec), key, weight.detach().numpy())
    spec.register_source_vocabulary(list(pieces))
    spec.register_target_vocabulary(list(pieces))
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = model.encoder_norm.eps
    spec.validate()
    spec.optimize(quantization)
    spec.save(str(folder))


def read_ctranslate2(model: Transformer, folder: Path) -> None:
    """Give the model the weights of one of its shape. What rounding to 8 bits took from them is not restored."""
    with (folder / "model.bin").open("rb") as file:
        if _number(file, "I") != _BINARY_VERSION:
            raise InputError(f"the weights in {folder} are from a CTranslate2 that this karum can't train on from")
        stored = _stored(file)
    for name, weight in _variables(model):
        weight.detach().copy_(torch.tensor(stored[name]))


def _part(spec: Any, name: str) -> Any:
    """`layer_2` is a member of the list `layer`, but `linear_0` may be an attribute."""
    key, _, index = name.rpartition("_")
    return getattr(spec, name) if hasattr(spec, name) else getattr(spec, key)[int(index)]


def _variables(model: Transformer) -> _Named:
    """Each weight under its name in CTranslate2."""
    for table in ("encoder/embeddings_0", "decoder/embeddings", "decoder/projection"):
        yield f"{table}/weight", model.embedding.weight
    for side, layers, norm in (
        ("encoder", model.encoder, model.encoder_norm),
        ("decoder", model.decoder, model.decoder_norm),
    ):
        yield from _block(side, norm)
        for number, layer in enumerate(layers):
            assert isinstance(layer, Layer)
            name = f"{side}/layer_{number}"
            own, cross, feed = layer.self_attention, layer.cross_attention, layer.feed_forward
            yield from _block(f"{name}/self_attention", own.norm, own.query_key_value, own.output)
            if cross:
                yield from _block(f"{name}/attention", cross.norm, cross.query, cross.key_value, cross.output)
            yield from _block(f"{name}/ffn", feed.norm, feed.expand, feed.contract)


def _block(name: str, norm: nn.LayerNorm, *linears: nn.Linear) -> _Named:
    yield f"{name}/layer_norm/gamma", norm.weight
    yield f"{name}/layer_norm/beta", norm.bias
    yield from ((f"{name}/linear_{number}/weight", linear.weight) for number, linear in enumerate(linears))


def _stored(file: BinaryIO) -> dict[str, NDArray[Any]]:
    _, _ = _text(file), _number(file, "I")  # The kind of model, and its revision.
    stored = {}
    for _ in range(_number(file, "I")):
        name, shape = _text(file), [_number(file, "I") for _ in range(_number(file, "B"))]
        kind = _TYPES[_number(file, "B")]
        stored[name] = np.frombuffer(file.read(_number(file, "I")), kind).reshape(shape)
    stored |= {
        name: each / stored[f"{name}_scale"][:, None]
        for name, each in stored.items()
        if each.dtype == np.int8 and each.ndim == 2
    }
    aliases = {_text(file): _text(file) for _ in range(_number(file, "I"))}
    return stored | {alias: stored[name] for alias, name in aliases.items()}


def _number(file: BinaryIO, code: str) -> int:
    return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])


def _text(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
