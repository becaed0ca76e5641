"""What the server needs of the operating system: a port, and room for a class's connections."""

import os
import socket
import sys
from contextlib import suppress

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
