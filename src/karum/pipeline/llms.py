"""Open the client for an LLM that the user names."""

from contextlib import AbstractContextManager, nullcontext
from typing import overload

from karum.llm.client import Client, open_client
from karum.llm.settings import LLM
from karum.pipeline.models import cache_folder


@overload
def client_for(llm: LLM | str) -> AbstractContextManager[Client]: ...
@overload
def client_for(llm: None) -> AbstractContextManager[None]: ...
@overload
def client_for(llm: LLM | str | None) -> AbstractContextManager[Client | None]: ...
def client_for(llm: LLM | str | None) -> AbstractContextManager[Client | None]:
    if llm is None:
        return nullcontext()
    return open_client(LLM(llm) if isinstance(llm, str) else llm, cache_folder("llm"))
