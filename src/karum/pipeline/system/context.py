"""What all the steps of one run share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from karum.corpus.ledger import Ledger
from karum.errors import KarumError
from karum.llm.settings import LLM
from karum.llm.usage import Usage
from karum.pipeline.recipe import Recipe
from karum.pipeline.system.settings import System
from karum.pipeline.system.steps import Journal

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Context:
    """`members` are the models to train, by name."""

    system: System
    members: dict[str, Recipe]
    out: Path
    corpus: Path
    llm: LLM | None
    journal: Journal

    def ask_corpus(self, question: Callable[[Ledger], T]) -> T | None:
        """None while there is no corpus."""
        if not (self.corpus.exists() and self.corpus.stat().st_size):
            return None
        with Ledger(self.corpus) as store:
            return question(store)

    def describe(self, llm: LLM | None) -> object:
        """What an LLM's answers depend on."""
        return llm and [llm.model, llm.max_tokens, llm.attempts, llm.options, self.journal.contents(llm.prompts or "")]


def require_answered(*usages: Usage | None) -> None:
    """A step that its budget cut short is not done."""
    for usage in usages:
        if usage and usage.unasked:
            raise KarumError(str(usage))
