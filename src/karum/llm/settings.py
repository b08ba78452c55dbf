"""Which LLM to ask, and how."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from karum.errors import InputError
from karum.formats.files import StrPath

_OWN_FIELDS = ("model", "messages", "stream", "n")


@dataclass(frozen=True, slots=True)
class LLM:
    """A model at `base_url`, else at `$OPENAI_BASE_URL`. Its key is in the environment's `key_variable`.

    `budget` is the tokens that one run may spend, and `max_tokens` those of one reply. `attempts` is how often a bad
    reply is asked for in all, and `retries` how often a request that fails is sent again. `options` are further fields
    of each request; one that is None is taken out. `prompts` is a folder of files that replace the shipped ones.
    """

    model: str
    _: KW_ONLY
    base_url: str | None = field(default=None, repr=False)
    key_variable: str = "OPENAI_API_KEY"
    concurrency: int = 8
    budget: int | None = None
    max_tokens: int | None = None
    attempts: int = 2
    retries: int = 5
    timeout: float = 600
    batch: bool = False
    dry_run: bool = False
    cache: bool = True
    prompts: StrPath | None = None
    options: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (self.model.strip() and self.model.isprintable()):
            raise InputError("--llm needs the name of a model")
        limits = {
            "concurrency": (self.concurrency, 1, 512),
            "budget": (self.budget, 0, math.inf),
            "max-tokens": (self.max_tokens, 1, math.inf),
            "attempts": (self.attempts, 1, 10),
            "retries": (self.retries, 0, 100),
            "timeout": (self.timeout, 0.01, 86_400),
        }
        for name, (value, least, most) in limits.items():
            if value is not None and not least <= value <= most:
                span = f"at least {least}" if most == math.inf else f"from {least} to {most:,}"
                raise InputError(f"--{name} must be {span}, not {value}")
        if taken := [name for name in _OWN_FIELDS if name in self.options]:
            raise InputError(f"karum sets the request's '{taken[0]}' itself")
        try:
            json.dumps(dict(self.options), allow_nan=False, ensure_ascii=False).encode()
        except (TypeError, ValueError) as error:
            raise InputError(f"the LLM's options must be JSON: {error}") from None


def model_mark(model: str) -> str:
    """A model's name as an origin can hold it."""
    return re.sub(r"[\[\];]", "_", model)
