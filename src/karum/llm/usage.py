"""What a run asked, what came of it, and what it cost."""

from collections import Counter
from dataclasses import dataclass, field

from karum.llm.settings import LLM


@dataclass
class Usage:
    """`faults` counts the questions that got no good reply, by their last fault. `examples` has one of each in full.

    `replies` are all that were checked, and `cached` those of them that cost nothing. `unasked` counts the questions
    that the budget or a dry run left open. A dry run estimates their `calls`, `tokens_in` and `tokens_out`.
    """

    llm: LLM
    questions: int = 0
    passed: int = 0
    unasked: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    replies: int = 0
    cached: int = 0
    calls: int = 0
    tokens: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    elsewhere: int = 0  # Tokens of the same budget that another model has spent.
    next_cost: int = 0  # The most that the first request beyond the budget could cost.

    def note_fault(self, fault: str) -> None:
        kind, _, detail = fault.partition(": ")
        self.faults[kind] += 1
        self.examples.setdefault(kind, "".join(filter(str.isprintable, detail)))

    def __str__(self) -> str:
        if self.llm.dry_run:
            return (
                f"Dry run: {self.calls:,} calls to {self.llm.model} would send about {self.tokens_in:,} tokens and get "
                f"about {self.tokens_out:,} back, without retries or reasoning; {self.cached:,} replies are in the "
                "cache. Nothing was sent."
            )
        lines = [
            f"{self.llm.model}: {self.passed:,} of {self.questions:,} questions got a reply that passed; "
            f"{self.calls:,} calls, {self.tokens:,} tokens, {self.cached:,} replies from the cache.",
            *(f"  {count:>6,}  {kind} ({self.examples[kind][:160]})" for kind, count in self.faults.most_common()),
        ]
        if self.unasked:
            lines.append(
                f"The budget of {self.llm.budget:,} tokens left {self.unasked:,} questions open; the next could cost "
                f"{self.next_cost:,}. Run the command again to go on."
            )
        return "\n".join(lines)
