"""The routes. Each hands its message to the workbench, off the event loop."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from karum.errors import ConflictError, InputError, KarumError
from karum.formats.pages import TYPE
from karum.pipeline.checking import check
from karum.web import messages
from karum.web.guard import refusal
from karum.workbench.bench import Workbench
from karum.workbench.uploads import Uploads

_STATIC = Path(__file__).parent / "static"
_LARGEST_MESSAGE, _LARGEST_UPLOAD = 8 * 10**6, 500 * 10**6  # Bytes.
_EXPORTS = {"atf": "text/plain", "csv": "text/csv", "html": "text/html"}


def make_app(bench: Workbench) -> Starlette:
    def export(format: str, **arguments: Any) -> Response:
        headers = {"content-disposition": f'attachment; filename="draft.{format}"'}
        return Response(bench.export(format=format, **arguments), media_type=_EXPORTS[format], headers=headers)

    def import_files(uploads: Uploads) -> object:
        return dict(zip(("report", "notes"), bench.import_files(uploads), strict=True))

    api = [
        _route("GET", "/status", messages.Message, bench.status),
        _route("POST", "/translate", messages.Translate, bench.translate, "tablets"),
        _route("POST", "/export", messages.Export, export),
        _route("POST", "/check", messages.Check, check, "findings"),
        _route("POST", "/corrections", messages.Correct, bench.correct),
        _route("POST", "/corrections/undo", messages.Undo, bench.undo_correction),
        _route("GET", "/search", messages.Search, bench.search),
        _route("GET", "/review/pairs", messages.Range, bench.doubtful_pairs),
        _route("POST", "/review/pairs", messages.DecidePair, bench.decide_pair, "id"),
        _route("GET", "/review/tablets", messages.Range, bench.mined_tablets),
        _route("POST", "/review/tablets", messages.DecideTablet, bench.decide_tablet, "id"),
        _route("POST", "/review/undo", messages.Undo, bench.undo_decision),
        _route(
            "GET", "/page", messages.Page, lambda **page: Response(bench.page_image(**page), media_type="image/png")
        ),
        _route("POST", "/align", messages.Message, bench.align, "report"),
        _upload_route("/read", lambda uploads: {"text": bench.read(uploads)}),
        _upload_route("/import", import_files),
    ]
    files = Mount("/type", StaticFiles(directory=TYPE)), Mount("/", StaticFiles(directory=_STATIC, html=True))
    handlers = dict.fromkeys([KarumError, ValidationError, HTTPException, OSError, ClientDisconnect], _explain)
    return Starlette(routes=[Mount("/api", routes=api), *files], exception_handlers=handlers)


def _route(
    method: str, path: str, message: type[messages.Message], call: Callable[..., object], key: str = ""
) -> Route:
    """With a `key`, the result is sent as that member of an object."""

    def respond(given: messages.Message) -> Response:
        result = call(**dict(given))
        return result if isinstance(result, Response) else _json({key: result} if key else result or {})

    async def endpoint(request: Request) -> Response:
        if method == "GET":
            return await run_in_threadpool(respond, message.model_validate(dict(request.query_params)))
        _check_body(request, "application/json", _LARGEST_MESSAGE)
        return await run_in_threadpool(respond, message.model_validate_json(await request.body()))

    return Route(path, endpoint, methods=[method])


def _upload_route(path: str, call: Callable[[Uploads], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        _check_body(request, "multipart/form-data", _LARGEST_UPLOAD)
        async with request.form() as form:
            files = [each for _, each in form.multi_items() if isinstance(each, UploadFile)]
            uploads = {each.filename or "": each.file for each in files}
            if not 0 < len(uploads) == len(files):
                raise InputError("give one file or more, each with a name of its own")
            return _json(await run_in_threadpool(call, uploads))

    return Route(path, endpoint, methods=["POST"])


def _check_body(request: Request, kind: str, largest: int) -> None:
    """The server holds a body to its stated length."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != kind:
        raise HTTPException(415, f"send the body as {kind}")
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "send a Content-Length")
    if int(request.headers.get("content-length", 0)) > largest:
        raise HTTPException(413, f"the limit here is {largest // 10**6} MB")


def _json(content: object) -> Response:
    return Response(to_json(content), media_type="application/json")


def _explain(_request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        faults = (f"{'.'.join(map(str, each['loc'])) or 'the body'}: {each['msg']}" for each in error.errors()[:3])
        return refusal(400, "; ".join(faults))
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    return refusal(
        409 if isinstance(error, ConflictError) else 400 if isinstance(error, InputError) else 503, str(error)
    )
