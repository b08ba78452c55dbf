"""The optional parts of karum."""

from importlib.util import find_spec

from karum.errors import InputError

# What each is for, and the modules that it brings.
EXTRAS = {
    "train": ("training, and Hugging Face models", ("torch", "transformers", "safetensors", "accelerate", "onnx")),
    "pdf": ("mining and OCR", ("pypdfium2", "onnxruntime", "cv2", "PIL")),
    "llm": ("--llm", ("openai",)),
    "cluster": ("mining on a Dask cluster", ("distributed",)),
}


def has_extra(name: str) -> bool:
    return all(map(find_spec, EXTRAS[name][1]))


def how_to_install(name: str) -> str:
    return f"in karum's folder, run pip install '.[{name}]'"


def require_extra(name: str, purpose: str) -> None:
    if not has_extra(name):
        raise InputError(f"{purpose} needs the `{name}` extra: {how_to_install(name)}")
