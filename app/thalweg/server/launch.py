"""Starts the server."""

import gc
import logging
import os
import signal
import socket
import threading
import webbrowser
from contextlib import suppress
from ipaddress import ip_address
from typing import cast

import uvicorn
from fastapi import FastAPI

from thalweg.core import limits
from thalweg.dispatch.warm_up import warm_up
from thalweg.server.app import create_app
from thalweg.server.files import pack_files
from thalweg.server.listening import HeaderTimeout, allow_open_files, is_worth_logging, listen

USUAL_WORKERS = 2


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, so that requests under way get a refusal, where uvicorn would cancel them with a 500.
        await cast(FastAPI, self.config.app).state.scheduler.close()
        await super().shutdown(sockets)


class Running:
    """A server that listens, and answers once `run` is called. `own` replaces `fragment` in the tab that it opens."""

    def __init__(
        self, host: str, port: int | None, open_browser: bool, fragment: str, workers: int, own: str = ""
    ) -> None:
        self._listener = listen(host, port)
        config = uvicorn.Config(
            create_app(workers, loopback=ip_address(self._listener.getsockname()[0]).is_loopback),
            http=HeaderTimeout,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            # Compressing a frame takes longer than sending it.
            ws_per_message_deflate=False,
            # Above the stated limit, so that a message just past it gets an answer and not a closed socket.
            ws_max_size=2 * limits.MESSAGE_BYTES,
            timeout_graceful_shutdown=1,
        )
        for name in ("asyncio", "uvicorn.error"):
            logging.getLogger(name).addFilter(is_worth_logging)
        self._server = Server(config)
        self._stopped = threading.Event()
        threading.Thread(target=pack_files, daemon=True).start()
        warm_up()
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.address = f"http://{shown}:{self._listener.getsockname()[1]}/" + (fragment and f"#{fragment.lstrip('#')}")
        if open_browser:
            opened = self.address.partition("#")[0] + own if own else self.address
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()

    def __repr__(self) -> str:
        return f"Thalweg is at {self.address}"

    def run(self) -> None:
        try:
            self._server.run([self._listener])
        finally:
            self._stopped.set()

    def stop(self) -> None:
        self._server.should_exit = True
        self._stopped.wait()


def serve(
    host: str = "127.0.0.1",
    port: int | None = None,
    *,
    open_browser: bool = True,
    fragment: str = "",
    own: str = "",
    workers: int | None = None,
) -> None:
    """Serve the page until interrupted. With no `port` it takes the first free one from 8000 on.

    `workers` is the number of processes for heavy work. With 0 all work is done in this process, which is the only one
    that knows a program's own methods.
    """
    if workers is None:
        workers = min(max((os.cpu_count() or 1) - 1, 1), USUAL_WORKERS)
    running = Running(host, port, open_browser, fragment, workers, own)
    # What exists by now stays for good, so the collector need not walk it during a drag.
    gc.freeze()
    allow_open_files()
    if threading.current_thread() is threading.main_thread():
        # uvicorn raises the signal again once it has shut down, which would make that look like a crash.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(f"{running} (Ctrl+C stops it)", flush=True)
        running.run()


def start(
    host: str = "127.0.0.1", port: int | None = None, *, open_browser: bool = True, fragment: str = "", own: str = ""
) -> Running:
    """Serve the page from a thread, with all work in this process."""
    running = Running(host, port, open_browser, fragment, workers=0, own=own)
    threading.Thread(target=running.run, daemon=True).start()
    return running
