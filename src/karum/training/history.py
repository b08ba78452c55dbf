"""A run's JSONL log, with a line for each step, and the plot of its curves."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from karum.formats.files import open_output
from karum.formats.pages import render

LOG, CURVES = "log.jsonl", "curves.svg"
_CURVES = {
    "loss": "Loss",
    "score": "Held-out score",
    "gradient_norm": "Gradient norm",
    "learning_rate": "Learning rate",
}
_MOST_POINTS = 200


@dataclass(frozen=True, slots=True)
class _Curve:
    title: str
    top: float
    points: list[tuple[float, float]]  # Each from 0 to 1.


class History:
    def __init__(self, folder: Path, steps_done: int) -> None:
        """Steps after the checkpoint will be taken again, so their lines go."""
        self._folder = folder
        lines = (folder / LOG).read_bytes().splitlines(keepends=True)[:steps_done] if (folder / LOG).exists() else []
        lines = [line for line in lines if line.endswith(b"\n")]
        self._records: list[dict[str, Any]] = list(map(json.loads, lines))
        with (folder / LOG).open("ab") as file:
            file.truncate(sum(map(len, lines)))

    def add(self, record: dict[str, Any]) -> None:
        self._records.append(record)
        with (self._folder / LOG).open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")

    def plot(self, steps: int) -> None:
        curves = []
        for key, title in _CURVES.items():
            if values := [(each["step"], each[key]) for each in self._records if key in each]:
                means = [part.mean(0) for part in np.array_split(np.array(values), min(len(values), _MOST_POINTS))]
                top = float(f"{1.06 * max(value for _, value in means) or 1:.2g}")
                curves.append(_Curve(title, top, [(step / steps, value / top) for step, value in means]))
        with open_output(self._folder / CURVES) as file:
            file.writelines(render(CURVES, curves=curves, steps=steps))
