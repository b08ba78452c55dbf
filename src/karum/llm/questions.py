"""What a step asks, and what it gets back."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

Result = TypeVar("Result")
_THINKING = re.compile(r"\A.*?</think>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE)


class BadReply(Exception):
    """A reply that fails its check. The model is shown the message, which begins with the kind of fault and a colon."""


class Shape(BaseModel):
    """The base of a reply's JSON."""

    model_config = ConfigDict(extra="forbid", strict=True)


@dataclass(frozen=True, slots=True)
class Reply:
    """A reply that was paid for. `fault` says why it can't be used, whatever it holds."""

    text: str
    fault: str = ""
    tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Question(Generic[Result]):
    """`prompt` names the instructions. Users' text goes only into `facts`, which are sent apart from them, as JSON.

    `check` gets the reply as a `shape`, or as text if there is none, and raises `BadReply` or gives the result.
    `size` is the characters that a good reply is expected to have. `images` gives PNG files, when they are needed.
    Questions that differ only in `seed` are asked independently.
    """

    prompt: str
    facts: Mapping[str, object]
    shape: type[Shape] | None
    check: Callable[[Any], Result]
    size: int
    images: Callable[[], Sequence[bytes]] = tuple
    seed: int | None = None

    def result_of(self, reply: Reply) -> Result:
        if reply.fault:
            raise BadReply(reply.fault)
        text = _THINKING.sub("", reply.text).strip()
        if not self.shape:
            return self.check(text)
        try:
            parsed = self.shape.model_validate_json(fenced[1] if (fenced := _FENCED.search(text)) else text)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))[:80]
            raise BadReply(f"not the JSON that was asked for: {where} {fault['msg']}") from None
        return self.check(parsed)


def as_json(facts: Mapping[str, object]) -> str:
    # Some servers would read `<|im_end|>` in a tablet as the end of the message.
    return json.dumps(facts, ensure_ascii=False).replace("<|", "\\u003c|")
