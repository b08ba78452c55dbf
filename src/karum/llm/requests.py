"""A question as a request to the chat completions API, and what that may cost."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from karum.llm.questions import Question, Shape, as_json
from karum.llm.settings import LLM

_BYTES_PER_TOKEN = 2  # Transliteration and indices take twice the tokens of English prose.
_IMAGE_TOKENS, _MOST_IMAGE_TOKENS = 1500, 6000
_ROOM_TO_THINK = 4096  # Tokens.
_LONGEST_LIMIT = 16_384
_LONGEST_ECHO = 20_000  # Characters of a bad reply that are shown again.


@dataclass(frozen=True, slots=True)
class Request:
    """`key` is a digest of the server's address and the whole body. The numbers are tokens."""

    key: str
    body: dict[str, Any]
    expected_in: int
    expected_out: int
    most: int


def request_for(
    question: Question[Any], failures: Sequence[tuple[str, str]], llm: LLM, prompts: Mapping[str, str], url: str
) -> Request:
    """`failures` has each earlier reply with its fault."""
    images, instructions = question.images(), prompts[question.prompt]
    texts = [instructions, as_json(question.facts)] if question.facts else [instructions]
    messages: list[dict[str, Any]] = [{"role": "system", "content": text} for text in texts[:-1]]
    parts = [*map(_image_part, images), {"type": "text", "text": texts[-1]}]
    messages.append({"role": "user", "content": parts if images else texts[-1]})
    for reply, fault in failures:
        texts += [reply[:_LONGEST_ECHO].strip() or "(nothing)", f"{prompts['retry']}\n\n{as_json({'fault': fault})}"]
        messages += [{"role": "assistant", "content": texts[-2]}, {"role": "user", "content": texts[-1]}]
    limit = llm.max_tokens or min(_ROOM_TO_THINK + question.size, _LONGEST_LIMIT)
    fields = {
        "model": llm.model,
        "messages": messages,
        "max_completion_tokens": limit,
        "response_format": _response_format(question.shape) if question.shape else None,
        "seed": question.seed,
        **llm.options,
    }
    body = {name: value for name, value in fields.items() if value is not None}
    key = hashlib.sha256(json.dumps([url, body, question.seed], sort_keys=True).encode()).hexdigest()
    size = sum(len(text.encode()) for text in texts) + len(json.dumps(body.get("response_format", "")))
    limits = [
        limit,
        *(value for name in ("max_tokens", "max_completion_tokens") if isinstance(value := body.get(name), int)),
    ]
    return Request(
        key,
        body,
        size // _BYTES_PER_TOKEN + _IMAGE_TOKENS * len(images),
        min(limit, question.size // _BYTES_PER_TOKEN),
        size + _MOST_IMAGE_TOKENS * len(images) + max(limits),  # No token is shorter than a byte.
    )


def _image_part(png: bytes) -> dict[str, object]:
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64.b64encode(png).decode()}"}}


@cache
def _response_format(shape: type[Shape]) -> dict[str, object]:
    return {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": shape.model_json_schema()},
    }
