"""Plan a recipe's steps, and do those that need it."""

import logging
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from karum.corpus.store import Corpus
from karum.errors import InputError
from karum.formats.files import StrPath
from karum.pipeline.recipe import Overrides
from karum.pipeline.system.answering import Answerer
from karum.pipeline.system.context import Context
from karum.pipeline.system.gathering import Gatherer
from karum.pipeline.system.modelling import Member
from karum.pipeline.system.preparing import LOCK, check_llm, check_models, prepared
from karum.pipeline.system.report import Outcome, mark_outdated, write_report
from karum.pipeline.system.steps import Record, Step

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Run:
    """`report` is the HTML page; a dry run has none."""

    steps: list[Outcome]
    report: Path | None

    def __str__(self) -> str:
        width = max(len(each.name) for each in self.steps)
        lines = [f"{each.name:<{width}}  {each.status:<6}  {_headline(each.note)}" for each in self.steps]
        return "\n".join(lines) + f"\n\nThe report is {self.report}." * bool(self.report)


def _headline(note: str) -> str:
    """Less the opening of any list that follows it."""
    return re.sub(r"(?<=\.) [^.]*:$", "", note.partition("\n")[0])


def run(
    recipe: StrPath,
    out: StrPath | None = None,
    *,
    corpus: StrPath | None = None,
    llm: str | None = None,
    overrides: Overrides = (),
    dry_run: bool = False,
) -> Run:
    """Do all that a recipe says, into `out` (by default `runs/NAME`). A later call does only what has changed."""
    context = prepared(recipe, out, corpus, llm, overrides)
    check_models(context, download=not dry_run)
    if dry_run:
        return Run(list(_planned(_steps(context)[1], context)), None)
    check_llm(context)
    with _claimed(context.out):
        context.journal.load()  # Another run may have ended since it was read.
        if context.corpus.exists():
            Corpus(context.corpus, create=True).close()  # It is migrated, if need be.
        members, steps = _steps(context)
        context.journal.keep_only(each.name for each in steps)
        with suppress(ValueError):  # No path leads from one drive to another.
            context.journal.corpus = os.path.relpath(context.corpus.resolve(), context.out.resolve())
        context.journal.save()  # It marks the folder as a run's.
        outcomes = [_do(step, context) for step in steps]
        context.outputs.keep_only(each.writes for each in steps)
        return Run(outcomes, write_report(Path(recipe).stem, context, members, outcomes))


def _steps(context: Context) -> tuple[list[Member], list[Step]]:
    gathering, members = list(Gatherer(context).steps()), [Member(context, name) for name in context.members]
    # All datasets come first, so that they are of one corpus, whatever is done to it in the days that training takes.
    building = [step for each in members for step in each.building(tuple(step.name for step in gathering))]
    return members, [*gathering, *building, *map(Member.training, members), *Answerer(context, members).steps()]


def _reason_to_run(step: Step, context: Context, *, ahead: bool = False) -> str:
    return step.reason_to_run(context.journal.records.get(step.name), ahead=ahead) or context.outputs.fault(step.writes)


def _planned(steps: Sequence[Step], context: Context) -> Iterator[Outcome]:
    waiting: set[str] = set()
    for step in steps:
        last = context.journal.records.get(step.name)
        earlier = [name for name in step.after if name in waiting]
        if reason := _reason_to_run(step, context, ahead=bool(earlier)):
            yield Outcome(step.name, "to do", reason)
        elif earlier:
            yield Outcome(step.name, "maybe", f"if anything that it rests on is new after {earlier[-1]}")
        else:
            assert last
            yield Outcome(step.name, "kept", last.summary, last)
            continue
        waiting.add(step.name)


def _do(step: Step, context: Context) -> Outcome:
    last = context.journal.records.get(step.name)
    if not (reason := _reason_to_run(step, context)):
        assert last
        return Outcome(step.name, "kept", last.summary, last)
    log.info("== %s (%s)", step.name, reason)
    # Taken first, so that what changes meanwhile counts as a change the next time.
    start, parts = time.monotonic(), step.parts()
    context.journal.begin(step.name)
    mark_outdated(context.out)
    with context.outputs.writing(step.writes):
        done = step.run()
    record = Record(parts, done.summary, time.monotonic() - start, done.facts)
    context.journal.records[step.name] = record
    context.journal.save()
    return Outcome(step.name, "done", done.summary, record)


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is at work in {folder} now") from None
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from None
    with lock:
        yield
