"""All that can be said of one system's translations, and its report."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from karum.evaluation.accuracy import Accuracy, name_accuracy, numeral_accuracy
from karum.evaluation.bootstrap import Comparison, compare, interval, resampled_scores
from karum.evaluation.files import Item, read_translations
from karum.evaluation.metrics import Score, Statistics
from karum.formats.files import DEFAULT_ENCODING, StrPath, display_name, open_output, refuse_to_overwrite
from karum.formats.pages import render

log = logging.getLogger(__name__)
_LENGTHS = {5: "Up to 5", 10: "6 to 10", 20: "11 to 20", 40: "21 to 40", 80: "41 to 80"}
_WORST_SHOWN = 50
_FEWEST_TEXTS = 20


@dataclass(frozen=True, slots=True)
class Analysis:
    score: Score
    interval: tuple[float, float]
    numerals: Accuracy
    names: Accuracy
    against: Comparison | None

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), **asdict(self.score)}

    def __str__(self) -> str:
        lines = [str(self.score), self.score.signature, "95% interval {:.2f} to {:.2f}".format(*self.interval)]
        lines += [f"numerals {self.numerals}", f"names {self.names}"]
        if other := self.against:
            span = "{:+.2f} to {:+.2f}".format(*other.interval)
            lines.append(
                f"against {other.score:.2f}: {other.difference:+.2f}, 95% interval {span}, p = {other.p_value:.3f}"
            )
        return "\n".join(lines)


def analyze_files(
    hypotheses: StrPath,
    references: StrPath,
    *,
    against: StrPath | None = None,
    report: StrPath | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> Analysis:
    """Score `hypotheses` with an interval, test them `against` another system's, and write an HTML `report`."""
    for path in filter(None, [hypotheses, references, against]):
        refuse_to_overwrite(report, path)
    expected = read_translations(references, encoding)
    ours = read_translations(hypotheses, encoding).in_order_of(expected)
    statistics, comparison = Statistics(ours.texts, expected.texts), None
    if len(statistics) < _FEWEST_TEXTS:
        log.warning("with fewer than %d texts, the interval and any p-value mean little", _FEWEST_TEXTS)
    if against is not None:
        theirs = read_translations(against, encoding).in_order_of(expected if expected.keys else ours)
        comparison = compare(statistics, Statistics(theirs.texts, expected.texts))
    accuracies = numeral_accuracy(ours.texts, expected.items), name_accuracy(ours.texts, expected.items)
    analysis = Analysis(statistics.score(), interval(resampled_scores(statistics)), *accuracies, comparison)
    if report is not None:
        with open_output(report) as stream:
            stream.writelines(_page(display_name(hypotheses), analysis, statistics, ours.texts, expected.items))
    return analysis


def _page(
    name: str, analysis: Analysis, statistics: Statistics, ours: Sequence[str], items: Sequence[Item]
) -> Iterator[str]:
    by_length: dict[str, list[int]] = {title: [] for title in (*_LENGTHS.values(), "More")}
    by_origin: dict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        words = len(item.translation.split())
        by_length[next((title for most, title in _LENGTHS.items() if words <= most), "More")].append(index)
        by_origin[item.origin or "Not stated"].append(index)
    breakdowns = {
        title: [(group, len(indices), statistics.score(indices)) for group, indices in groups if indices]
        for title, groups in (
            ("By words in the reference", by_length.items()),
            ("By origin", sorted(by_origin.items())),
        )
    }
    ranked = sorted((statistics.score([index]).chrf, index) for index in range(len(items)))
    worst = [(chrf, items[index], ours[index]) for chrf, index in ranked[:_WORST_SHOWN]]
    return render("score.html", name=name, summary=str(analysis).split("\n"), breakdowns=breakdowns, worst=worst)
