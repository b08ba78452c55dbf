"""A time budget, and what it allows."""

import math
import re
import time

from karum.errors import InputError

_DURATION = re.compile(r"([0-9]*\.?[0-9]+) ?(s|m|min|h|)")
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_SELECTING = 1e-4  # Seconds for a candidate, on a slow core.


def parse_duration(text: str) -> float:
    """`90`, `90s`, `30m` or `8.5h`, in seconds."""
    if not (match := _DURATION.fullmatch(text.strip().lower())):
        raise InputError(f"--time-budget {text}: give seconds, or a time such as 30m or 8.5h")
    return float(match[1]) * _SECONDS[match[2]]


class Deadline:
    """Work is counted as a model's bytes times its candidates times the characters that it must translate."""

    def __init__(self, seconds: float | None) -> None:
        if seconds is not None and not seconds > 0:
            raise InputError("the time budget must be more than 0 seconds")
        self.is_set = seconds is not None
        self._end = (
            math.inf if seconds is None else time.monotonic() + 0.95 * seconds - 0.3
        )  # It must start and write too.
        self._reserve = 0.0
        self._fastest: float | None = None

    def reserve_for_selecting(self, candidates: int) -> None:
        self._reserve = _SELECTING * candidates

    @property
    def left(self) -> float:
        return self._end - self._reserve - time.monotonic()

    def record(self, work: float, seconds: float) -> None:
        self._fastest = min(self._fastest or math.inf, seconds / work)

    def may_allow(self, work: float) -> bool:
        """False if even the best pace so far would be too slow."""
        return (self._fastest or 0) * work < self.left
