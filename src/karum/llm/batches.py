"""The batch API. A batch is noted in the cache once it exists, so that a later run collects it and pays no more."""

import json
import logging
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Final

from pydantic import BaseModel, ValidationError

from karum.errors import InputError, KarumError
from karum.llm.cache import ReplyCache
from karum.llm.questions import Reply
from karum.llm.requests import Request
from karum.llm.server import NoReply, Server

log = logging.getLogger(__name__)
_ENDPOINT: Final = "/v1/chat/completions"
_MOST_REQUESTS, _MOST_BYTES = 50_000, 190_000_000  # OpenAI's limits are 50,000 and 200 MB.
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 60.0  # Seconds.
_NO_BATCHES = "It may have no batch API: leave out --batch."


class _Response(BaseModel):
    status_code: int
    body: Any = None


class _Line(BaseModel):
    custom_id: str
    response: _Response | None = None
    error: Any = None


class _Batch(BaseModel):
    id: str
    status: str = ""
    input_file_id: str | None = None
    output_file_id: str | None = None
    error_file_id: str | None = None
    errors: Any = None


@dataclass(frozen=True, slots=True, eq=False)
class Note:
    """A batch that has not been collected, and the keys of its requests."""

    path: Path
    batch_id: str
    keys: Sequence[str]


def open_batches(cache: ReplyCache) -> dict[str, Note]:
    """By the key of each request in them."""
    notes = []
    for path in sorted(cache.folder.glob("batches/*.json")):
        with suppress(FileNotFoundError, ValueError, TypeError):
            notes.append(Note(path, *json.loads(path.read_bytes())))
    return {key: note for note in notes for key in note.keys}


def submit(requests: Iterable[Request], server: Server, cache: ReplyCache) -> list[Note]:
    notes, keys = [], list[str]()
    with tempfile.TemporaryFile() as file:
        for request in requests:
            row = {"custom_id": request.key, "method": "POST", "url": _ENDPOINT, "body": request.body}
            line = json.dumps(row).encode() + b"\n"
            if len(keys) == _MOST_REQUESTS or (keys and file.tell() + len(line) > _MOST_BYTES):
                notes.append(_create(file, keys, server, cache))
                keys = []
                file.truncate(file.seek(0))
            file.write(line)
            keys.append(request.key)
        return [*notes, _create(file, keys, server, cache)] if keys else notes


def _create(file: IO[bytes], keys: list[str], server: Server, cache: ReplyCache) -> Note:
    file.seek(0)
    with server.errors(_NO_BATCHES):
        stored = _parsed(server.api.files.with_raw_response.create(file=("karum.jsonl", file), purpose="batch").content)
        create = server.api.batches.with_raw_response.create
        batch = _parsed(create(input_file_id=stored.id, endpoint=_ENDPOINT, completion_window="24h").content)
    cache.save(path := cache.folder / "batches" / f"{keys[0]}.json", [batch.id, keys])
    return Note(path, batch.id, keys)


def _parsed(content: bytes) -> _Batch:
    try:
        return _Batch.model_validate_json(content)
    except ValidationError:
        raise InputError(f"the server's answer is not that of a batch API. {_NO_BATCHES}") from None


def collect(note: Note, server: Server, cache: ReplyCache) -> Iterator[tuple[str, Reply | NoReply]]:
    """Wait for a batch, cache its replies, and give each request's outcome."""
    known = {key: reply for key in note.keys if (reply := cache.read(key))}
    if len(known) == len(note.keys):  # Another run has collected it.
        note.path.unlink(missing_ok=True)
        yield from known.items()
        return
    wait = _FIRST_WAIT
    log.info("Waiting for the batch %s. If you stop, the same command takes it up again.", server.shown(note.batch_id))
    with server.errors(f"If the batch is gone, remove {note.path}."):
        while True:
            batch = _parsed(server.api.batches.with_raw_response.retrieve(note.batch_id).content)
            if batch.status in ("completed", "failed", "expired", "cancelled"):
                break
            time.sleep(wait)
            wait = min(2 * wait, _LONGEST_WAIT)
        files = list(filter(None, [batch.error_file_id, batch.output_file_id]))
        lines = [line for each in files for line in server.api.files.content(each).content.splitlines()]
    missing = NoReply(f"not in the batch's results: it is {batch.status}. {server.shown(batch.errors or '')}".strip())
    outcomes: dict[str, Reply | NoReply] = dict.fromkeys(note.keys, missing)
    outcomes |= _outcomes(lines, outcomes, server)
    for key, outcome in outcomes.items():
        if isinstance(outcome, Reply):
            cache.write(key, outcome)
    note.path.unlink(missing_ok=True)
    for each in filter(None, [batch.input_file_id, *files]):  # The service would otherwise keep the user's texts.
        with suppress(KarumError), server.errors():
            server.api.files.with_raw_response.delete(each)
    yield from outcomes.items()


def _outcomes(lines: Iterable[bytes], keys: Mapping[str, object], server: Server) -> dict[str, Reply | NoReply]:
    outcomes: dict[str, Reply | NoReply] = {}
    for line in lines:
        with suppress(ValidationError):
            row = _Line.model_validate_json(line)
            if row.custom_id in keys:
                outcomes[row.custom_id] = _outcome(row, server)
    return outcomes


def _outcome(row: _Line, server: Server) -> Reply | NoReply:
    if not row.response or row.response.status_code != 200:
        return NoReply(f"failed in the batch: {server.shown(row.response.body if row.response else row.error)}")
    try:
        return server.reply_in(json.dumps(row.response.body))
    except NoReply as error:
        return error
