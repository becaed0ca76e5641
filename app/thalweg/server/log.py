"""The log is for the server's own faults, but asyncio and uvicorn also write some of a client's into it."""

import logging

from websockets.exceptions import InvalidState

CLIENTS_DOINGS = (
    # For each reply that was written before asyncio could report that the client had gone.
    "socket.send() raised exception.",
    # The client is told by the close code 1007.
    "Invalid UTF-8 sequence received from client.",
)


def keep_clients_out_of_the_log() -> None:
    for name in ("asyncio", "uvicorn.error"):
        logging.getLogger(name).addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    # uvicorn sends that code even to a client that is already closing.
    closed_twice = isinstance(error, InvalidState) and isinstance(error.__context__, UnicodeDecodeError)
    return not (closed_twice or record.msg in CLIENTS_DOINGS)
