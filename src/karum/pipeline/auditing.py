"""The `audit` step: from a corpus to a summary and a report."""

from dataclasses import dataclass
from pathlib import Path

from karum.auditing.findings import Findings, examine
from karum.auditing.report import html_report
from karum.auditing.summary import summary
from karum.corpus.database import corpus_path
from karum.formats.files import StrPath, open_output, refuse_to_overwrite
from karum.pipeline.building import aligned_corpus
from karum.pipeline.recipe import load_recipe


@dataclass(frozen=True, slots=True)
class Audit:
    findings: Findings
    report: Path

    def __str__(self) -> str:
        return f"{summary(self.findings)}\n\nThe whole report is in {self.report}."


def audit(corpus: StrPath | None = None, *, out: StrPath | None = None, recipe: StrPath = "default") -> Audit:
    """Examine the corpus by a recipe's thresholds. The report goes to `out`, else beside the corpus."""
    path, settings = corpus_path(corpus), load_recipe(recipe).dataset
    report = Path(out or f"{path.with_suffix('')}-audit.html")
    refuse_to_overwrite(report, path)
    with aligned_corpus(path) as store:
        findings = examine(store, settings)
    with open_output(report) as stream:
        stream.writelines(html_report(path.name, findings, settings))
    return Audit(findings, report)
