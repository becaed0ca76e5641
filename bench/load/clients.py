"""Students, heavy users and browsers. They parse as little as they can, since they share the server's machine."""

import asyncio
import gzip
import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from time import perf_counter

from pydantic_core import from_json, to_json
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from bench.load.scenes import Message, everyday
from bench.parts.servers import HOST

PERIOD = 2.0
PATIENCE = 10.0
BROWSER_CONNECTIONS = 6


@dataclass
class Tally:
    """The seconds that each request took. One that failed took for ever."""

    waits: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)

    def note(self, began: float, error: str | None) -> None:
        self.waits.append(math.inf if error else perf_counter() - began)
        self.errors.update([error] if error else [])

    def quantile(self, share: float) -> float:
        return sorted(self.waits)[math.ceil(share * len(self.waits)) - 1] if self.waits else math.inf


def _connect(port: int) -> connect:
    return connect(f"ws://{HOST}:{port}/ws", proxy=None, max_size=None, compression=None, close_timeout=1)


async def _ask(socket: ClientConnection, message: Message) -> str | None:
    """Waits for the whole answer, and gives the error if there is one. A reply's type comes last in it."""
    await socket.send(to_json(message), text=True)
    while not (reply := await socket.recv(decode=False)).endswith(b'"done"}'):
        if reply.endswith(b'"error"}'):
            return str(from_json(reply)["error"]["message"])
    return None


async def student(port: int, random: Random, began: float, seconds: float, tally: Tally, mixed: bool) -> None:
    """Waits count from when a scene was due, so that a slow server cannot hide by slowing its clients."""
    first = began + random.uniform(0, PERIOD)
    try:
        async with asyncio.timeout(began - perf_counter() + seconds + PATIENCE), _connect(port) as socket:
            for turn in range(int(seconds / PERIOD)):
                message, due = everyday(random, mixed), first + turn * PERIOD
                await asyncio.sleep(due - perf_counter())
                tally.note(due, await _ask(socket, message))
    except (OSError, WebSocketException) as error:
        tally.note(first, type(error).__name__)


async def heavy_user(port: int, message: Message, seconds: float, tally: Tally) -> None:
    """Asks again as soon as it has its answer. Only its errors are counted."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds), _connect(port) as socket:
            for _ in range(int(10 * seconds)):
                if error := await _ask(socket, message):
                    tally.errors[f"Heavy: {error}"] += 1
                await asyncio.sleep(0.1)


async def _fetch(port: int, paths: list[str]) -> bytes:
    """Takes paths from a shared list over one connection, and gives the last body."""
    reader, writer = await asyncio.open_connection(HOST, port, limit=2**21)
    head = body = b""
    try:
        while paths:
            writer.write(f"GET /{paths.pop()} HTTP/1.1\r\nHost: {HOST}\r\nAccept-Encoding: gzip\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200") or not (length := re.search(rb"content-length: (\d+)", head)):
                raise ConnectionError(head.partition(b"\r")[0].decode())
            body = await reader.readexactly(int(length[1]))
    finally:
        writer.close()
    return body


async def visitor(port: int, tally: Tally) -> None:
    """With nothing cached: the page, every file that it names, and its first requests."""
    began = perf_counter()
    try:
        async with asyncio.timeout(6 * PATIENCE):
            page = await _fetch(port, [""])
            text = (gzip.decompress(page) if page.startswith(b"\x1f\x8b") else page).decode()
            paths = list(dict.fromkeys(re.findall(r'(?:<link [^>]*href|"plotly" content)="([^"#:]+)"', text)))
            await asyncio.gather(*(_fetch(port, paths) for _ in range(BROWSER_CONNECTIONS)))
            async with _connect(port) as socket:
                tally.note(began, await _ask(socket, {"type": "catalogue"}) or await _ask(socket, {"type": "open"}))
    except (OSError, EOFError, WebSocketException) as error:
        tally.note(began, type(error).__name__)
