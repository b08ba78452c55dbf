"""The one page that tells of a run."""

import shlex
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from karum.formats.files import open_output
from karum.formats.pages import render
from karum.formats.toml import toml_sections
from karum.pipeline.system.answering import SUBMISSION
from karum.pipeline.system.context import Context
from karum.pipeline.system.gathering import MINING_REPORT
from karum.pipeline.system.modelling import DATASETS, MODELS, Member
from karum.pipeline.system.settings import BY_LLM
from karum.pipeline.system.steps import Record
from karum.translation.card import read_card

_REPORT, _CURVES = "report.html", "curves.svg"
_CURRENT = "<!-- current -->"
_OUTDATED = (
    "<p><b>A later run has begun and not finished. This page, and the files beside it, may be out of date.</b></p>"
)
_LINKS = ("translate", SUBMISSION, "the submission"), ("mine", MINING_REPORT, "the mining report")


@dataclass(frozen=True, slots=True)
class Outcome:
    """`status` is `done` now or `kept` from before; in a plan, `to do` or `maybe`."""

    name: str
    status: str
    note: str
    record: Record | None = None


def write_report(name: str, context: Context, members: Sequence[Member], outcomes: Sequence[Outcome]) -> Path:
    out, names = context.out, {each.name for each in outcomes}
    used = {folder for each in members for folder in (each.dataset, each.model)}
    values = {
        "name": name,
        "version": version("karum"),
        "corpus": context.corpus,
        "llm": context.llm and context.llm.model,
        "outcomes": outcomes,
        "scores": [each.record.facts for each in outcomes if each.record and "score" in each.record.facts],
        "out": shlex.quote(str(out)),
        "is_held_out": not context.system.score.files,
        "outsiders": _outsiders(context),
        "links": {file: title for step, file, title in _LINKS if step in names and (out / file).exists()},
        "models": [_described(each) for each in members],
        "settings": toml_sections(context.system.model_dump(by_alias=True)),
        "unused": sorted(path for part in (DATASETS, MODELS) for path in (out / part).glob("*") if path not in used),
    }
    with open_output(out / _REPORT) as file:
        file.writelines(render("run.html", **values))
    return out / _REPORT


def mark_outdated(out: Path) -> None:
    """The last report stays while a run is at work, or if it fails."""
    if (out / _REPORT).is_file() and _CURRENT in (page := (out / _REPORT).read_text("utf-8", "replace")):
        with open_output(out / _REPORT) as file:
            file.write(page.replace(_CURRENT, _OUTDATED))


def _outsiders(context: Context) -> list[str]:
    """The models that had a part in the result, and were trained elsewhere."""
    starts = (each.model.start_from or each.model.pretrained for each in context.members.values())
    labeller = context.system.enrich.labels
    return sorted({*starts, *context.system.ensemble.also, labeller} - {"", BY_LLM})


def _described(member: Member) -> dict[str, object]:
    card, curves = read_card(member.model), member.model / _CURVES
    return {
        "folder": member.model,
        "card": card,
        "recipe": toml_sections(card["recipe"]),
        "curves": curves.exists() and b64encode(curves.read_bytes()).decode(),
    }
