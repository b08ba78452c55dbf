"""Talk to an OpenAI-compatible server. No message or reply leaves this module with the key in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from karum.errors import InputError, KarumError
from karum.llm.questions import Reply
from karum.llm.settings import LLM

_SHORTEST_SECRET = 8  # Local servers take any key, and a reply may well hold `x` or `none`.
_LONGEST_MESSAGE = 300
_FAULTS = {
    "length": "cut at the length limit: the reply must be shorter",
    "content_filter": "refused: the server's filter stopped the reply",
}


class NoReply(KarumError):
    """One request has failed, and others may not."""


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        """Some services give the reasoning and the answer as parts."""
        if isinstance(self.content, list):
            return "".join(each.text for each in self.content if each.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Any = None  # An odd one is no reason to lose a reply that is paid for.

    @property
    def tokens(self) -> int | None:
        total = self.usage.get("total_tokens") if isinstance(self.usage, dict) else None
        return total if isinstance(total, int) and total > 0 else None


def address_of(llm: LLM) -> str:
    """There is no default, so that no text goes to a service that the user has not named."""
    url = (llm.base_url or os.environ.get("OPENAI_BASE_URL", "")).strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_sound = False
    if not is_sound and (url or not llm.dry_run):
        raise InputError(
            "--llm needs the server's address in OPENAI_BASE_URL, "
            "such as http://127.0.0.1:8080/v1 or https://api.openai.com/v1"
        )
    return url


class Server:
    def __init__(self, llm: LLM, url: str) -> None:
        self._key, self._llm = os.environ.get(llm.key_variable, "").strip(), llm
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{llm.key_variable} holds a character that no key has")
        self.name = urlsplit(url).netloc.rpartition("@")[2]
        # Its retries back off, and wait as long as Retry-After says.
        self.api = openai.OpenAI(
            base_url=url, api_key=self._key or "none", max_retries=llm.retries, timeout=llm.timeout
        )

    def complete(self, body: dict[str, Any]) -> Reply:
        with self.errors():
            return self.reply_in(self.api.post("/chat/completions", body=body, cast_to=bytes))

    def reply_in(self, completion: str | bytes) -> Reply:
        try:
            parsed = _Completion.model_validate_json(completion)
        except ValidationError:
            text = completion if isinstance(completion, str) else completion.decode(errors="replace")
            raise NoReply(f"not a chat completion: {self.shown(text)}") from None
        choice = parsed.choices[0]
        text = self._hidden(choice.message.text)
        if choice.message.refusal:
            fault = f"refused: {self.shown(choice.message.refusal)}"
        else:
            fault = _FAULTS.get(choice.finish_reason or "", "empty: the reply has no text" * (not text.strip()))
        return Reply(text, fault, parsed.tokens)

    @contextmanager
    def errors(
        self, not_found: str = "Check the model's name, and that OPENAI_BASE_URL ends as /v1 does."
    ) -> Iterator[None]:
        """Tell the faults of one request from those that every request would meet."""
        try:
            yield
        except openai.APITimeoutError:
            raise NoReply("timed out: see --timeout and --concurrency") from None
        except openai.APIConnectionError as error:
            raise NoReply(f"no connection: {self.shown(error.__cause__ or error)}") from None
        except openai.APIStatusError as error:
            body, status = error.body, error.status_code
            fault = f"HTTP {status}: {self.shown(body.get('message', body) if isinstance(body, dict) else body or '')}"
            if status in (401, 403):
                raise InputError(f"{self.name} answers {fault.rstrip('.')}. Check {self._llm.key_variable}.") from None
            if status in (404, 405, 501):
                raise InputError(f"{self.name} answers {fault.rstrip('.')}. {not_found}") from None
            # The library gives up early if the server asks for a wait of minutes.
            is_early = error.request.headers.get("x-stainless-retry-count") != str(self._llm.retries)
            if status == 402 or (status in (429, 503) and is_early):
                raise KarumError(f"{self.name} answers {fault.rstrip('.')}. Run the command again later.") from None
            raise NoReply(fault) from None

    def shown(self, message: object) -> str:
        """The server's words on one short line."""
        text = " ".join(self._hidden(str(message)).split())
        return "".join(filter(str.isprintable, text[:_LONGEST_MESSAGE]))

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
