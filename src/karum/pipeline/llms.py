"""Open the client for an LLM that the user names."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, overload

from karum.llm.settings import LLM
from karum.pipeline.models import cache_folder

if TYPE_CHECKING:
    from karum.llm.client import Client


@overload
def client_for(llm: LLM | str) -> AbstractContextManager["Client"]: ...
@overload
def client_for(llm: None) -> AbstractContextManager[None]: ...
@overload
def client_for(llm: LLM | str | None) -> AbstractContextManager["Client | None"]: ...
def client_for(llm: LLM | str | None) -> AbstractContextManager["Client | None"]:
    if llm is None:
        return nullcontext()
    from karum.llm.client import open_client  # It loads pydantic.

    return open_client(LLM(llm) if isinstance(llm, str) else llm, cache_folder("llm"))
