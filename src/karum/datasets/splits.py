"""Put each family of tablets wholly on one side: by a hash, so that no recipe and no later import moves it."""

import hashlib


def _draw(family: str) -> float:
    return int.from_bytes(hashlib.sha256(family.encode()).digest()[:4]) / 2**32


def is_drawn(family: str, share: float) -> bool:
    return _draw(family) < share


def fold_of(family: str, folds: int) -> int:
    """From 1."""
    return int(_draw(family) * folds) + 1
