"""The audit as one HTML file, which needs no network and runs no script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from karum.auditing.findings import Findings
from karum.auditing.summary import headlines
from karum.datasets.settings import DatasetSettings
from karum.formats.pages import render

_ROWS_SHOWN = 2000  # In one table.


@dataclass(frozen=True, slots=True)
class Histogram:
    """Values beyond `low` and `high` count in the outer bars. `limits` are the recipe's thresholds."""

    title: str
    low: float
    high: float
    counts: Sequence[int]
    limits: Sequence[float]


def html_report(name: str, findings: Findings, settings: DatasetSettings) -> Iterator[str]:
    plots = _histograms(findings, settings)
    return render(
        "audit.html", name=name, findings=findings, headlines=headlines(findings), plots=plots, shown=_ROWS_SHOWN
    )


def _histograms(findings: Findings, limits: DatasetSettings) -> Iterator[Histogram]:
    for title, score, low, high, bins, thresholds in (
        (
            "Length of the translation, for that of the source",
            "length_ratio",
            0,
            3,
            30,
            [limits.min_length_ratio, limits.max_length_ratio],
        ),
        ("Share of numbers that both sides have", "number_agreement", 0, 1, 20, [limits.min_number_agreement]),
        ("Difference in the number of gaps", "gap_difference", 0, 10, 10, [limits.max_gap_difference + 1]),
        ("Probability that it is English", "english", 0, 1, 20, [limits.min_english]),
        ("Confidence in the boundaries", "confidence", 0, 1, 20, [limits.min_confidence]),
        ("Fit of the words", "fit", -2, 6, 32, [limits.min_fit]),
    ):
        values = [value for each in findings.qualities if (value := getattr(each, score)) is not None]
        counts, _ = np.histogram(np.clip(values, low, high), bins, (low, high))
        yield Histogram(title, low, high, counts.tolist(), [each for each in thresholds if low < each < high])
