"""Servers on loopback, a slow link to them, and a browser."""

import asyncio
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from playwright.sync_api import Browser, sync_playwright

HOST = "127.0.0.1"
START_UP_TRIES = 600


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(*arguments: str) -> Iterator[tuple[int, int]]:
    """The port and the process id of `python -m ARGUMENTS… PORT`."""
    port = _free_port()
    command = [sys.executable, "-m", *arguments, str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(START_UP_TRIES):
                with suppress(OSError), socket.create_connection((HOST, port)):
                    break
                time.sleep(0.1)
            time.sleep(3)  # For warming up, which neither side is charged for.
            yield port, process.pid
        finally:
            process.terminate()


def thalweg_server() -> AbstractContextManager[tuple[int, int]]:
    return serving("thalweg", "serve", "--no-open", "--port")


@contextmanager
def delayed(port: int, round_trip: float) -> Iterator[int]:
    """A port that leads to `port`, with that much added to every round trip."""
    loop = asyncio.new_event_loop()

    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await reader.read(2**20):
                loop.call_later(round_trip / 2, writer.write, data)
        loop.call_later(round_trip, writer.close)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection(HOST, port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(connect, HOST, 0), loop).result()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(server.close)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
