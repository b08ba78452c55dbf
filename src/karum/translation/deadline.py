"""A time budget, and what it allows."""

import logging
import math
import re
import time
from collections.abc import Iterator, Sequence

from karum.errors import InputError

log = logging.getLogger(__name__)
_LARGEST_PORTION = 256  # Sentences.
_DURATION = re.compile(r"([0-9]*\.?[0-9]+) ?(s|m|min|h|)")
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_SELECTING = 1e-4  # Seconds for a candidate, on a slow core.


def parse_duration(text: str) -> float:
    """`90`, `90s`, `30m` or `8.5h`, in seconds."""
    if not (match := _DURATION.fullmatch(text.strip().lower())):
        raise InputError(f"--time-budget {text}: give seconds, or a time such as 30m or 8.5h")
    return float(match[1]) * _SECONDS[match[2]]


class Deadline:
    def __init__(self, budget: float | str | None) -> None:
        seconds = math.inf if budget is None else parse_duration(budget) if isinstance(budget, str) else budget
        if not seconds > 0:
            raise InputError("the time budget must be more than 0 seconds")
        self._end = time.monotonic() + seconds
        self._margin = 0.3 + min(0.05 * seconds, 300)  # The command must start, and write its output, too.
        self._reserve = 0.0
        self._warned = False

    def reserve_for_selecting(self, candidates: int) -> None:
        self._reserve = _SELECTING * candidates

    @property
    def left(self) -> float:
        return self._end - self._margin - self._reserve - time.monotonic()

    def portions(self, sources: Sequence[str]) -> Iterator[Sequence[str]]:
        """As many of them as there is time for. A batch can't be stopped, so each portion times the next."""
        if self._end == math.inf:
            yield sources
            return
        rest, size, pace = sorted(sources, key=len), 2, 0.0
        while rest:
            portion, rest = rest[:size], rest[size:]
            characters, later = sum(map(len, portion)), sum(map(len, rest))
            # Small portions are slow for their size, so only a full one can tell that the whole is hopeless.
            hopeless = size == _LARGEST_PORTION and pace * (characters + later) > 1.5 * self.left
            if hopeless or 2 * pace * characters >= self.left:
                return
            started = time.monotonic()
            yield portion
            size, pace = min(2 * size, _LARGEST_PORTION), (time.monotonic() - started) / max(1, characters)

    def warn_if_missed(self, first_model: str) -> None:
        if time.monotonic() > self._end and not self._warned:
            self._warned = True
            log.warning("the time budget was not kept: the first model, %s, always finishes", first_model)
