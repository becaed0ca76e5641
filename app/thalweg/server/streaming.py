"""Answers over HTTP, written as they are computed. The work stops when its client goes or stops reading."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.dispatch.requests import kind_of
from thalweg.server.answers import Slice, answer, refusal, whole_result
from thalweg.server.office import Office
from thalweg.server.reading import check_length, parse
from thalweg.server.refusals import BusyError


class Streamed(Response, ABC):
    """Until something has been written, an `InputError` sets the status."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._request, self._send, self._begun = Request(scope, receive), send, False
        office: Office = self._request.app.state.office
        with office.admitting("requests"), suppress(ClientDisconnect, TimeoutError):
            body = await self._read()
            await self._answer(office, parse(body), len(body))

    @abstractmethod
    async def _answer(self, office: Office, message: Any, length: int) -> None: ...

    async def _read(self) -> bytes:
        body, chunks = bytearray(), self._request.stream()
        try:
            while chunk := await asyncio.wait_for(anext(chunks), limits.READING_SECONDS):
                body += chunk
                check_length(len(body))
        except TimeoutError:
            limit = f"{limits.READING_SECONDS:g}"
            raise BusyError(Text("A request can pause for at most {limit} seconds.", limit=limit)) from None
        return bytes(body)

    async def _relay(self, slices: AsyncGenerator[Slice, None], after_each: bytes = b"") -> None:
        async with aclosing(slices):
            async for replies, finished in slices:
                if replies:
                    await self._write(b"".join(reply + after_each for reply in replies), finished)
                if await self._request.is_disconnected():
                    return

    async def _write(self, body: bytes, finished: bool) -> None:
        if not self._begun:
            self._begun = True
            headers = [(b"content-type", str(self.media_type).encode()), (b"x-accel-buffering", b"no")]
            if finished:
                headers.append((b"content-length", b"%d" % len(body)))
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        async with asyncio.timeout(limits.READING_SECONDS):
            await self._send({"type": "http.response.body", "body": body, "more_body": not finished})


class WholeResult(Streamed):
    """A scene's result, once all of its runs have ended."""

    media_type = "application/json"

    async def _answer(self, office: Office, message: Any, length: int) -> None:
        try:
            await self._relay(office.slices(whole_result, message, length))
        except InputError:
            # Once it is too late for a status, the body is left unfinished, which is an error to the client.
            if not self._begun:
                raise


class Lines(Streamed):
    """The replies to one of the socket's messages, a line each. As on the socket, a refusal is such a reply."""

    media_type = "application/x-ndjson"

    async def _answer(self, office: Office, message: Any, length: int) -> None:
        # At once, so that a proxy does not give up on an answer that is slow to begin.
        await self._write(b"", finished=False)
        try:
            await self._relay(office.slices(answer, message, length, background=kind_of(message).background), b"\n")
        except InputError as error:
            await self._write(refusal(message, error) + b"\n", finished=True)
