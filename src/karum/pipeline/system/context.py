"""What all the steps of one run share."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from karum.corpus.ledger import Ledger, UntouchedLedger
from karum.errors import InputError, KarumError
from karum.llm.settings import LLM
from karum.llm.usage import Usage
from karum.pipeline.ensembles import read_ensemble
from karum.pipeline.models import ENSEMBLE, local_folder
from karum.pipeline.recipe import Recipe
from karum.pipeline.system.outputs import Outputs
from karum.pipeline.system.settings import System
from karum.pipeline.system.steps import Done, Journal

T = TypeVar("T")
# A time-out or HTTP 500 may be the question's own fault, and would stop the run for ever.
_OUTAGES = {"no connection", "HTTP 429", "HTTP 502", "HTTP 503"}


@dataclass(frozen=True, slots=True)
class Context:
    """`members` are the models to train, by name."""

    system: System
    members: dict[str, Recipe]
    out: Path
    corpus: Path
    llm: LLM | None
    journal: Journal

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.out, self.journal)

    def ask_corpus(self, question: Callable[[Ledger], T]) -> T | None:
        """None while there is no corpus, or one that has yet to be migrated."""
        if not self.corpus.exists():
            return None
        with UntouchedLedger(self.corpus, create=True) as store:
            return question(store) if store.is_current else None

    @contextmanager
    def changing_corpus(self) -> Iterator[Ledger]:
        with Ledger(self.corpus, create=True) as store, store.transaction():
            yield store

    def model_contents(self, name: str) -> list[object]:
        """What a model's drafts depend on, wherever it lies. A hub's model has only its name."""
        if not (folder := name and local_folder(name)):
            return [name]
        if not (file := ensemble_file(folder)):
            return list(self.journal.contents(folder))
        return [self.journal.contents(file), *map(self.model_contents, members_of(file))]

    def describe(self, llm: LLM | None) -> object:
        """What an LLM's answers depend on."""
        return llm and [llm.model, llm.max_tokens, llm.attempts, llm.options, self.journal.contents(llm.prompts or "")]


def ensemble_file(model: Path) -> Path | None:
    return next((each for each in (model / ENSEMBLE, model) if each.suffix.lower() == ".toml" and each.is_file()), None)


def members_of(ensemble: Path) -> list[str]:
    return [str(each.name) for each in read_ensemble(ensemble).models]


@contextmanager
def encoding_named_by(key: str | None) -> Iterator[None]:
    """The readers advise --encoding, a flag that `run` does not have."""
    try:
        yield
    except InputError as error:
        if "--encoding" not in (message := str(error)):
            raise
        advice = message.replace("--encoding", key) if key else re.sub(r", or [^.]*--encoding[^.]*", "", message)
        raise InputError(advice) from None


def finished(report: object, *usages: Usage | None) -> Done:
    """A step that its budget or an outage cut short is not done. One that is done notes its LLM."""
    for usage in usages:
        if usage and usage.unasked:
            raise KarumError(str(usage))
        if usage and usage.faults.keys() & _OUTAGES:
            raise KarumError(f"{usage}\nThe server was out of service for some. Run the command again to ask those.")
    return Done(str(report), {"llm": usages[0].llm.model} if usages and usages[0] else {})
