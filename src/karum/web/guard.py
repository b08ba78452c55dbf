"""Keep other sites' pages, and other machines, away from the workbench."""

from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


class Guard:
    """Without a token, only a loopback name will do for Host: a foreign one is a site that has rebound its name.

    With a token any name will, since such a site does not have the token.
    """

    def __init__(self, app: ASGIApp, address: str, token: str | None) -> None:
        self._app, self._names, self._token = app, (*_LOOPBACK_NAMES, address), token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if not (self._token or (name if port.isdecimal() else host) in self._names):
            return refusal(403, "the Host header is foreign; open the address that `karum serve` printed")
        is_ours = request.headers.get("origin", f"http://{host}").lower() in (f"http://{host}", f"https://{host}")
        is_fetched_by_another = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if not is_ours or (is_fetched_by_another and request.scope["path"] != "/"):
            return refusal(403, "the Origin is foreign; other sites can't use the workbench")
        return self._ask_for(self._token, request, f"karum-{port * port.isdecimal()}") if self._token else None

    def _ask_for(self, token: str, request: Request, cookie: str) -> Response | None:
        def is_right(given: str) -> bool:
            return compare_digest(given.encode(), token.encode())

        if request.scope["path"] == "/" and is_right(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)  # It takes the token out of the address bar.
            response.set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if is_right(bearer) or is_right(request.cookies.get(cookie, "")):
            return None
        return refusal(401, "the token is missing or wrong; open the address that `karum serve` printed")
