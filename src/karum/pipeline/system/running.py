"""Plan a recipe's steps, and do those that need it."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from karum.errors import InputError
from karum.formats.files import StrPath
from karum.pipeline.recipe import Overrides
from karum.pipeline.system.answering import Answerer
from karum.pipeline.system.context import Context
from karum.pipeline.system.gathering import corpus_steps
from karum.pipeline.system.modelling import Member
from karum.pipeline.system.preparing import LOCK, fetch_models, prepared
from karum.pipeline.system.report import Outcome, write_report
from karum.pipeline.system.steps import Record, Step, parts_of

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Run:
    """`report` is the HTML page; a dry run has none."""

    steps: list[Outcome]
    report: Path | None

    def __str__(self) -> str:
        width = max(len(each.name) for each in self.steps)
        lines = [f"{each.name:<{width}}  {each.status:<6}  {each.note.splitlines()[0]}" for each in self.steps]
        return "\n".join(lines) + f"\n\nThe report is {self.report}." * bool(self.report)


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
    members = [Member(context, name, each) for name, each in context.members.items()]
    if dry_run:
        return Run(list(_planned(_steps(context, members), context)), None)
    fetch_models(context)
    with _claimed(context.out):
        context.journal.load()  # Another run may have ended since it was read.
        context.journal.save()  # It marks the folder as a run's.
        outcomes = [_do(step, context) for step in _steps(context, members)]
        context.journal.save()
        return Run(outcomes, write_report(Path(recipe).stem, context, members, outcomes))


def _steps(context: Context, members: Sequence[Member]) -> list[Step]:
    gathering = list(corpus_steps(context))
    modelling = [step for each in members for step in each.steps(tuple(step.name for step in gathering))]
    # All datasets come first, so that they are of one corpus, whatever is done to it in the days that training takes.
    modelling.sort(key=lambda step: not step.name.startswith("build"))
    return [*gathering, *modelling, *Answerer(context, members).steps()]


def _planned(steps: Sequence[Step], context: Context) -> Iterator[Outcome]:
    waiting: set[str] = set()
    for step in steps:
        last = context.journal.records.get(step.name)
        earlier = [name for name in step.after if name in waiting] if last else []
        if earlier:
            yield Outcome(step.name, "maybe", f"if anything that it rests on is new after {earlier[-1]}")
        elif reason := step.reason_to_run(last):
            yield Outcome(step.name, "to do", reason)
        else:
            assert last
            yield Outcome(step.name, "kept", last.summary, last)
            continue
        waiting.add(step.name)


def _do(step: Step, context: Context) -> Outcome:
    last = context.journal.records.get(step.name)
    if not (reason := step.reason_to_run(last)):
        assert last
        return Outcome(step.name, "kept", last.summary, last)
    log.info("== %s (%s)", step.name, reason)
    start = time.monotonic()
    done = step.run(last)
    record = Record(parts_of(step.basis()), done.summary, time.monotonic() - start, done.facts)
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
