"""Connections, before they reach the application: a port, room for a class, and clients that misbehave."""

import asyncio
import logging
import os
import socket
import sys
from contextlib import suppress

from uvicorn.protocols.http.h11_impl import H11Protocol

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text

USUAL_PORTS = range(8000, 8020)
# A browser opens a socket and up to six connections.
OPEN_FILES = 8 * limits.SOCKETS


def allow_open_files() -> None:
    """The usual allowance of 256 or 1,024 is too small for a class."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))


def listen(host: str, wanted: int | None) -> socket.socket:
    """On the port that is wanted, or else the first usual one that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in USUAL_PORTS if wanted is None else [wanted]:
        try:
            listener = socket.create_server((host, port), family=family, backlog=2048)
        except (OSError, OverflowError) as error:
            number = getattr(error, "errno", None) or 0
            reason = os.strerror(number) if number > 0 else str(error)
        else:
            # Accepted sockets inherit this. Without it small replies wait 40 ms for each other.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if sys.platform == "linux":
                # Closing waits for unsent replies, so a client that never reads them would keep its connection.
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(2000 * limits.READING_SECONDS))
            return listener
    raise InputError(Text("Cannot listen on {host}, port {port}: {reason}.", host=host, port=port, reason=reason))


class HeaderTimeout(H11Protocol):
    """Drops a client whose headers are not complete in time. uvicorn's own timeout ends with the first byte."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]  # As in uvicorn.
        super().connection_made(transport)
        self._watch()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._watch()

    def _watch(self) -> None:
        # One that was lost, or became a websocket, is no longer among the connections.
        if self in self.connections and (self.cycle is None or self.cycle.response_complete):
            self._timer = self._timer or self.loop.call_later(limits.READING_SECONDS, self.transport.abort)
        elif self._timer:
            self._timer.cancel()
            self._timer = None


def is_worth_logging(record: logging.LogRecord) -> bool:
    """Not if uvicorn itself failed to decode a client's frame. The client is told, by the close code 1007."""
    error = record.exc_info[1] if record.exc_info else None
    # Sending that code to a client that is already closing raises a second error.
    error = (error and error.__context__) or error
    return not (isinstance(error, UnicodeDecodeError) and error.__traceback__ and not error.__traceback__.tb_next)
