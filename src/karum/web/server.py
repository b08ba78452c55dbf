"""Run the workbench on a socket."""

import logging
import os
import re
import secrets
import socket
import sys
import webbrowser
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread

import uvicorn

from karum.errors import InputError, KarumError
from karum.web.app import make_app
from karum.web.guard import Guard
from karum.workbench.bench import Workbench

log = logging.getLogger(__name__)
DEFAULT_PORT = 8461
_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,200}")


def serve(
    workbench: Workbench | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    token: str | None = None,
    browser: bool = False,
) -> None:
    """Print the page's address, and serve it until interrupted. Port 0 is any free one.

    Beyond loopback there is always a token: `token`, else $KARUM_TOKEN, else a new one.
    """
    token = token or os.environ.get("KARUM_TOKEN")
    if token and not _TOKEN.fullmatch(token):
        raise InputError("the token needs 16 to 200 letters, digits or hyphens")
    with _listening(host, port) as listener:
        workbench = workbench or Workbench()
        bound, port = ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        if not bound.is_loopback:
            token = token or secrets.token_urlsafe(24)
            log.warning("other machines can reach the workbench, and nothing that they exchange with it is encrypted")
        address = socket.gethostname() if bound.is_unspecified else f"[{bound}]" if bound.version == 6 else str(bound)
        url = f"http://{address}:{port}/" + f"?token={token}" * bool(token)
        app = Guard(make_app(workbench), address, token)
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=5
        )
        Thread(target=_prepare, args=[workbench], daemon=True).start()
        print(f"The workbench is at {url}", flush=True)
        log.info("Your corrections are kept in %s. Ctrl-C stops it.", workbench.path)
        # With no screen, a text browser would take over the terminal. And a command line is no place for a token.
        if browser and not token and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host or "127.0.0.1", port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}, port {port}: {reason}. Choose another with --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own making, and without it each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _prepare(workbench: Workbench) -> None:
    with suppress(KarumError):  # The first request meets it again, and can show it.
        workbench.prepare()
