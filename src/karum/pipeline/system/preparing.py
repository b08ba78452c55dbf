"""Find every fault of a recipe before its first step, and not days later."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from karum.corpus.database import corpus_path
from karum.datasets.holdout import read_test_texts
from karum.errors import InputError
from karum.extras import require_extra
from karum.formats.files import DEFAULT_ENCODING, StrPath, require_vacant
from karum.formats.texts import read_texts
from karum.llm.settings import LLM
from karum.mining.fonts import load_profile
from karum.mining.ocr.recognizer import load_model
from karum.pipeline.cards import read_test_set
from karum.pipeline.llms import client_for
from karum.pipeline.models import is_foreign, local_folder, locate, locate_pretrained
from karum.pipeline.recipe import Overrides, load_members, load_system
from karum.pipeline.starts import Start
from karum.pipeline.system.context import Context, encoding_named_by, ensemble_file, members_of
from karum.pipeline.system.settings import BY_LLM, PATHS, System
from karum.pipeline.system.steps import JOURNAL, Journal
from karum.pipeline.training import in_folds
from karum.translation.card import read_card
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
    with encoding_named_by(None):
        _check_answers(system)
    load_profile(system.mine.fonts or None)
    if system.mine.ocr:
        load_model(system.mine.ocr)
    path, journal = corpus_path(corpus), Journal(folder)
    if not path.absolute().parent.is_dir():
        raise InputError(f"there is no folder {path.parent} for the corpus")
    # From another working folder, the usual corpus is another one, with none of the user's corrections.
    if corpus is None and (last := (folder / journal.corpus).resolve()).is_file() and last != path.resolve():
        raise InputError(f"{folder} was made from the corpus {last}, not {path.resolve()}. Name one with --corpus.")
    if system.ensemble.train and not (system.import_.paths or system.mine.paths or path.exists()):
        raise InputError(f"there is no corpus at {path}, and the recipe has no import.paths or mine.paths to make one")
    trained = members if system.ensemble.train else {}
    return Context(system, trained, folder, path, _llm(system, llm, journal), journal)


def check_models(context: Context, download: bool) -> None:
    """A dry run must not download a hub's models, and so checks only those that are here."""
    system, models = context.system, [each.model for each in context.members.values()]
    checks: list[tuple[Iterable[str], Callable[[str], object]]] = [
        ((each.pretrained for each in models), locate_pretrained),
        ((each.start_from for each in models), Start),
        (system.ensemble.also, _check_model),
        ({system.enrich.labels} - {BY_LLM}, _check_labeller),
    ]
    for names, check in checks:
        for name in filter(None, dict.fromkeys(names)):
            folder = local_folder(name)
            if folder and context.out.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"the model {name} is where the run writes. Give this run another --out.")
            if folder or download:
                check(name)


def check_llm(context: Context) -> None:
    """Its extra, address and prompts. Nothing is sent."""
    with client_for(context.llm):
        pass


def _check_model(name: str) -> None:
    folder = locate(name)
    if not folder.exists():
        raise InputError(f"there is no model {name}")
    if file := ensemble_file(folder):
        raise InputError(f"{name} is an ensemble. Name its models instead: {', '.join(members_of(file))}.")
    if not is_foreign(folder):
        read_card(folder)


def _check_labeller(name: str) -> None:
    file = ensemble_file(locate(name))
    for each in members_of(file) if file else [name]:
        _check_model(each)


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
    read_test_texts(system.score.files, DEFAULT_ENCODING)


def _llm(system: System, model: str | None, journal: Journal) -> LLM | None:
    uses = {
        "mine.llm": system.mine.llm,
        "align.llm": system.align.llm,
        "enrich.versions": system.enrich.versions,
        "enrich.labels": system.enrich.labels == BY_LLM,
    }
    wanted = [key for key, value in uses.items() if value]
    if model is None:
        earlier = next((each.facts["llm"] for each in journal.records.values() if each.facts.get("llm")), None)
        if wanted and earlier:
            raise InputError(
                f"this run was made with --llm {earlier}, and without it would undo that model's work and train again. "
                f"Give it again, or switch off {', '.join(wanted)}."
            )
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
