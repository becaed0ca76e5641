"""`/ws`: one conversation, in which the newest request of each type replaces the older."""

import asyncio
from contextlib import aclosing, suppress
from time import perf_counter
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from starlette.types import Message

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.dispatch.requests import kind_of
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import Request
from thalweg.server.answers import answer, refusal
from thalweg.server.office import Office
from thalweg.server.reading import parse
from thalweg.server.refusals import BusyError, refusing

# An answer that is under way gets this long to show something, so that a steady drag is never left blank.
GRACE_SECONDS = 0.1
# In a drag, how long the rest of an answer waits for the request that would make it useless.
LINGER_SECONDS = 0.04


class Conversation:
    def __init__(self, socket: WebSocket, office: Office, tasks: asyncio.TaskGroup) -> None:
        self._socket, self._office, self._tasks = socket, office, tasks
        self._client = office.new_client()
        # For each type of request: the newest message that has not been begun, with its length.
        self._waiting: dict[type[Request], tuple[Any, int]] = {}
        self._under_way: set[type[Request]] = set()
        self._arrival = asyncio.Event()
        self._only_background = asyncio.Event()
        self._second, self._received = 0, 0

    async def listen(self) -> None:
        while True:
            await self._take(await self._socket.receive())

    async def _take(self, event: Message) -> None:
        if event["type"] != "websocket.receive":
            raise WebSocketDisconnect
        text, message = event.get("text") or event.get("bytes") or "", None
        try:
            message = parse(text)
            self._limit_rate()
            kind = kind_of(message)
        except InputError as error:
            await self._send([refusal(message, error)])
            # Neither receiving nor sending yields, so a flood of bad frames would hold up everybody.
            await asyncio.sleep(0)
            return
        self._waiting[kind] = message, len(text)
        if kind not in self._under_way:
            self._set_under_way(self._under_way | {kind})
            self._tasks.create_task(self._answer_all(kind))
        # Only now, or a lingering answer would begin its next request ahead of this earlier one.
        self._arrival.set()

    def _limit_rate(self) -> None:
        second = int(perf_counter())
        self._second, self._received = second, 1 + (self._received if second == self._second else 0)
        if self._received > limits.MESSAGES_PER_SECOND:
            limit = f"{limits.MESSAGES_PER_SECOND:,}"
            raise BusyError(Text("A socket can send at most {limit} messages a second.", limit=limit))

    def _set_under_way(self, under_way: set[type[Request]]) -> None:
        self._under_way = under_way
        if all(kind.background for kind in under_way):
            self._only_background.set()
        else:
            self._only_background.clear()

    async def _answer_all(self, kind: type[Request]) -> None:
        overtaken = False
        while kind in self._waiting:
            if kind.background:
                await self._only_background.wait()
            message, length = self._waiting.pop(kind)
            try:
                overtaken = await self._answer(kind, message, length, dragged=overtaken and kind is RunRequest)
            except InputError as error:
                await self._send([refusal(message, error)])
        self._set_under_way(self._under_way - {kind})

    async def _answer(self, kind: type[Request], message: Any, length: int, *, dragged: bool) -> bool:
        """Whether a newer request cut the answer short, as happens in a drag."""
        protected_until = perf_counter() + (0 if kind.background else GRACE_SECONDS)
        slices = self._office.slices(answer, message, length, background=kind.background, client=self._client)
        async with aclosing(slices):
            async for replies, finished in slices:
                await self._send(replies)
                if kind.background:
                    await self._only_background.wait()
                if replies:
                    protected_until = 0
                if replies and dragged and not finished:
                    dragged = False
                    await self._wait_for_newer(kind)
                if kind in self._waiting and perf_counter() > protected_until:
                    return not finished
        return False

    async def _wait_for_newer(self, kind: type[Request]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while kind not in self._waiting:
                    self._arrival.clear()
                    await self._arrival.wait()

    async def _send(self, replies: list[bytes]) -> None:
        """A client that stops reading holds its work up, and in the end loses its socket."""
        if replies:
            async with asyncio.timeout(limits.READING_SECONDS):
                for reply in replies:
                    await self._socket.send_text(reply.decode())


async def converse(socket: WebSocket) -> None:
    office: Office = socket.app.state.office
    try:
        with office.admitting("sockets"):
            await socket.accept()
            async with asyncio.TaskGroup() as tasks:
                await Conversation(socket, office, tasks).listen()
    except* BusyError as refused:
        # The page then carries on over HTTP.
        await socket.send_denial_response(refusing(refused.exceptions[0]))
    except* (WebSocketDisconnect, TimeoutError, RuntimeError):
        pass  # The client has gone or stopped reading. Sending to a closed socket is a RuntimeError.
