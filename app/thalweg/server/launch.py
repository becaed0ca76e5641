"""Starts the server."""

import gc
import os
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.server.app import create_app
from thalweg.server.page import packed_plotly
from thalweg.views.catalogue import catalogue
from thalweg.views.detail import DetailRequest
from thalweg.views.paths import RunRequest
from thalweg.views.request import replies
from thalweg.views.road import road
from thalweg.views.setup import OpenRequest

USUAL_PORTS = range(8000, 8020)


def serve(host: str = "127.0.0.1", port: int | None = None, *, open_browser: bool = True) -> None:
    """Serve the page until interrupted. With no `port` it takes the first free one from 8000 on."""
    listener = _listen(host, USUAL_PORTS if port is None else [port])
    config = uvicorn.Config(
        create_app(),
        log_level="warning",
        # Compressing a frame takes longer than sending it.
        ws_per_message_deflate=False,
        # Above the stated limit, so that a message just past it gets an answer and not a closed socket.
        ws_max_size=2 * limits.MESSAGE_BYTES,
        timeout_graceful_shutdown=1,
    )
    _warm_up()
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{listener.getsockname()[1]}/"
    print(f"Thalweg is at {address} (Ctrl+C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(host: str, ports: range | list[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            listener = socket.create_server((host, port), family=family, backlog=2048)
        except (OSError, OverflowError) as error:
            number = getattr(error, "errno", None) or 0
            reason = os.strerror(number) if number > 0 else str(error)
        else:
            # Accepted sockets inherit this. Without it small replies wait 40 ms for each other.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(Text("Cannot listen on {host}, port {port}: {reason}.", host=host, port=port, reason=reason))


def _warm_up() -> None:
    """Build the parser and the schemas before the first visitor, and spare the collector from walking them."""
    threading.Thread(target=packed_plotly, daemon=True).start()
    scene = road().opening
    catalogue()
    for request in (OpenRequest(), RunRequest(scene=scene), DetailRequest(scene=scene, window=(-1, 1, -1, 1))):
        replies(request)
    gc.freeze()
