"""Find every fault of a recipe before its first step, and not days later."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from karum.corpus.database import corpus_path
from karum.errors import InputError
from karum.extras import require_extra
from karum.formats.files import DEFAULT_ENCODING, StrPath, require_vacant
from karum.formats.texts import read_texts
from karum.llm.settings import LLM
from karum.pipeline.cards import read_test_set
from karum.pipeline.models import locate, locate_pretrained
from karum.pipeline.recipe import Overrides, load_members, load_system
from karum.pipeline.system.context import Context
from karum.pipeline.system.settings import BY_LLM, PATHS, System
from karum.pipeline.system.steps import JOURNAL, Journal
from karum.pipeline.training import in_folds
from karum.translation.deadline import Deadline
from karum.translation.members import Model
from karum.translation.utilities import Utility

log = logging.getLogger(__name__)
LOCK = "run.lock"


def prepared(
    recipe: StrPath, out: StrPath | None, corpus: StrPath | None, llm: str | None, overrides: Overrides
) -> Context:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise InputError("start `karum run` as one process; it launches those that train, by ensemble.processes")
    system, members = load_system(recipe, overrides), load_members(recipe, overrides)
    folder = Path("runs", Path(recipe).stem) if out is None else Path(out)
    if not any((folder / name).exists() for name in (JOURNAL, LOCK)):
        require_vacant(folder)
    if not (system.ensemble.train or system.ensemble.also):
        raise InputError("with ensemble.train false, ensemble.also must name a model")
    if system.ensemble.train:
        require_extra("train", "training")
    members = in_folds(members, system.ensemble.folds) if system.ensemble.folds else members
    _check_paths(system, folder)
    _check_answers(system)
    path = corpus_path(corpus)
    if system.ensemble.train and not (system.import_.paths or system.mine.paths or path.exists()):
        raise InputError(f"there is no corpus at {path}, and the recipe has no import.paths or mine.paths to make one")
    return Context(system, members if system.ensemble.train else {}, folder, path, _llm(system, llm), Journal(folder))


def fetch_models(context: Context) -> None:
    """A hub's models are downloaded now, which a dry run must not do."""
    for name in filter(None, dict.fromkeys(each.model.pretrained for each in context.members.values())):
        locate_pretrained(name)
    starts = (each.model.start_from for each in context.members.values())
    for name in {*starts, *context.system.ensemble.also, context.system.enrich.labels} - {"", BY_LLM}:
        if not locate(name).exists():
            raise InputError(f"there is no model {name}")


def _paths(system: System) -> Iterator[tuple[str, Path]]:
    sections = system.model_dump(by_alias=True)
    for key in PATHS:
        section, name = key.split(".")
        value = sections[section][name]
        yield from ((key, Path(each)) for each in ([value] if isinstance(value, str) else value) if each)


def _check_paths(system: System, out: Path) -> None:
    for key, path in _paths(system):
        if not path.exists():
            nothing = "[]" if key.endswith(("paths", "files", "replies")) else ""
            raise InputError(
                f"{key}: there is no {path}. Put it there, name another in the recipe or with --set, "
                f"or leave it out with --set '{key}={nothing}'."
            )
        if path.resolve().is_relative_to(out.resolve()):
            raise InputError(f"{key}: {path} is inside {out}, where the run writes. Keep it elsewhere.")
    if len({Path(each).stem.lower() for each in system.score.files}) < len(system.score.files):
        raise InputError("score.files: two files have one name, which the report could not tell apart")


def _check_answers(system: System) -> None:
    own = system.ensemble
    Model("ensemble", beams=own.beams or None, samples=own.samples)
    Deadline(system.translate.time_budget or None)
    if own.utility:
        Utility.parse(own.utility)
    if system.translate.test:
        read_texts(system.translate.test, lines=False, encoding=DEFAULT_ENCODING)
    for path in system.score.files:
        read_test_set(path)


def _llm(system: System, model: str | None) -> LLM | None:
    uses = {
        "mine.llm": system.mine.llm,
        "align.llm": system.align.llm,
        "enrich.versions": system.enrich.versions,
        "enrich.labels": system.enrich.labels == BY_LLM,
    }
    wanted = [key for key, value in uses.items() if value]
    if model is None:
        if wanted:
            log.warning("there is no --llm, so the run goes without %s", ", ".join(wanted))
        return None
    if not wanted:
        raise InputError(f"no step of the recipe would use --llm. Set one of {', '.join(uses)}.")
    own = system.llm
    unless_zero: dict[str, Any] = {
        "budget": own.budget or None,
        "max_tokens": own.max_tokens or None,
        "prompts": own.prompts or None,
    }
    return LLM(model, **own.model_dump() | unless_zero)
