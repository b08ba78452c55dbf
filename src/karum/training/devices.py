"""Where training runs, and in what precision."""

import logging
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import psutil
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

log = logging.getLogger(__name__)
# cuDNN's attention plans anew for each shape, and hardly two batches have the same one.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """A CPU can always be asked for it, though most are slower so."""
    chosen = precision != "float32" and (has_bfloat16(device) or (precision == "bfloat16" and device.type == "cpu"))
    if precision != "auto" and precision != (name := "bfloat16" if chosen else "float32"):
        reason = "it overflows in T5 models" if precision == "float16" else "this device lacks it"
        log.warning("using %s instead of %s, since %s", name, precision, reason)
    return chosen


def steady_attention() -> AbstractContextManager[object]:
    """To be held through the backward pass too, which with checkpointing must choose the same kernels again."""
    return sdpa_kernel(_ATTENTION)


def device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"


def memory_size(device: torch.device) -> int:
    return int(torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else psutil.virtual_memory().total)


def reset_peak_memory(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
    with suppress(OSError):  # Only Linux can.
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved(device)
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
