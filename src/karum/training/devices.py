"""Where training runs, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

# cuDNN's attention plans anew for each shape, and hardly two batches have the same one.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """bfloat16 on a GPU that has it, else float32. Never float16, which overflows."""
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)), sdpa_kernel(_ATTENTION):
        yield
