"""The flags that every LLM step has."""

import json
from argparse import SUPPRESS, ArgumentTypeError
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import karum
from karum.errors import InputError

if TYPE_CHECKING:
    from karum.llm.settings import LLM


def _option(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"give KEY=VALUE, such as temperature=0, not '{text}'")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


_FLAGS: dict[str, dict[str, Any]] = {
    "--dry-run": {"dest": "dry_run", "action": "store_true", "help": "estimate the calls and tokens, and send nothing"},
    "--budget": {"dest": "budget", "type": int, "metavar": "TOKENS", "help": "spend no more than this in this run"},
    "--concurrency": {"dest": "concurrency", "type": int, "metavar": "N", "help": "requests at once; by default 8"},
    "--batch": {"dest": "batch", "action": "store_true", "help": "use the server's batch API, and wait for it"},
    "--attempts": {"dest": "attempts", "type": int, "metavar": "N", "help": "tries for a good reply; by default 2"},
    "--retries": {"dest": "retries", "type": int, "metavar": "N", "help": "of a request that fails; by default 5"},
    "--timeout": {"dest": "timeout", "type": float, "metavar": "S", "help": "seconds for a request; by default 600"},
    "--max-tokens": {"dest": "max_tokens", "type": int, "metavar": "N", "help": "the limit for one reply"},
    "--prompts": {"dest": "prompts", "metavar": "DIR", "help": "your own prompts; see `karum prompts`"},
    "--llm-option": {
        "dest": "options",
        "action": "append",
        "type": _option,
        "metavar": "KEY=VALUE",
        "help": "a field of each request, such as temperature=0; null takes one out",
    },
    "--no-cache": {"dest": "cache", "action": "store_false", "help": "neither use nor keep cached replies"},
}


def add_llm_flags(flag: Callable[..., object], purpose: str, without: Collection[str] = ()) -> None:
    flag("--llm", metavar="MODEL", help=f"{purpose}; it is at $OPENAI_BASE_URL, with $OPENAI_API_KEY")
    for name, settings in _FLAGS.items():
        if name not in without:
            flag(name, default=SUPPRESS, **settings)


def take_llm(options: dict[str, Any], **shared: Any) -> "LLM | None":
    """Take the LLM's flags out of a command's. `shared` are those that the command has without an LLM too."""
    given = {flag: each["dest"] for flag, each in _FLAGS.items() if each["dest"] in options.keys() - shared.keys()}
    settings = {name: options.pop(name) for name in given.values()}
    if (model := options.pop("llm")) is not None:
        return karum.LLM(model, options=dict(settings.pop("options", ())), **settings, **shared)
    if given:
        raise InputError(f"{next(iter(given))} needs --llm")
    return None


def take_vision(options: dict[str, Any], llm: "LLM | None") -> "LLM | str | None":
    """Another server gets neither the first one's key, nor its batches and options."""
    model: str | None = options.pop("vision")
    if (url := options.pop("vision_url")) is None:
        return model
    if model is None or llm is None:
        raise InputError("--vision-url needs --vision and --llm")
    return replace(llm, model=model, base_url=url, key_variable="KARUM_VISION_KEY", batch=False, options={})
