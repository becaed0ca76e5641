"""`/ws`: one conversation, in which the newest request of each type replaces the older."""

import asyncio
from contextlib import suppress
from time import perf_counter
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect

from thalweg.core.errors import InputError
from thalweg.server.answers import answer, encode, identity_of, parse
from thalweg.views.protocol import Fault, Refusal, kind_of

# An answer that is under way gets this long to show something, so that a steady drag is never left blank.
GRACE_SECONDS = 0.1


class Lane:
    """The requests of one type: the one being answered, and the newest that waits."""

    def __init__(self, background: bool) -> None:
        self.background = background
        self.waiting: Any = None
        self._slices: Any = None
        self._protected_until = 0.0

    def work(self) -> tuple[list[bytes], bool]:
        """One slice's replies, and whether the lane is now empty."""
        if self.waiting is not None and (self._slices is None or perf_counter() > self._protected_until):
            self._slices, self.waiting = answer(self.waiting), None
            self._protected_until = perf_counter() + (0 if self.background else GRACE_SECONDS)
        replies, finished = next(self._slices)
        if replies:
            self._protected_until = 0.0
        if finished:
            self._slices = None
        return replies, finished and self.waiting is None


class Conversation:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        # In the order of their turns.
        self._lanes: dict[type, Lane] = {}
        self._has_work = asyncio.Event()

    async def listen(self) -> None:
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            message = None
            try:
                message = parse(event.get("text") or event.get("bytes") or "")
                kind = kind_of(message)
            except InputError as error:
                await self._socket.send_text(encode(identity_of(message), Refusal(Fault.of(error))).decode())
                continue
            self._lanes.setdefault(kind, Lane(kind.background)).waiting = message
            self._has_work.set()

    async def work(self) -> None:
        while True:
            await self._has_work.wait()
            kind = min(self._lanes, key=lambda kind: self._lanes[kind].background)
            lane = self._lanes.pop(kind)
            replies, empty = lane.work()
            if not empty:
                self._lanes[kind] = lane
            elif not self._lanes:
                self._has_work.clear()
            for reply in replies:
                await self._socket.send_text(reply.decode())
            # Sending does not yield, and without a pause nothing newer could arrive.
            await asyncio.sleep(0)


async def converse(socket: WebSocket) -> None:
    await socket.accept()
    conversation = Conversation(socket)
    worker = asyncio.create_task(conversation.work())
    try:
        with suppress(WebSocketDisconnect):
            await conversation.listen()
    finally:
        worker.cancel()
        # It may have ended by sending to a socket that had closed.
        await asyncio.gather(worker, return_exceptions=True)
