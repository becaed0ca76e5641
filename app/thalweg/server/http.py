"""The HTTP interface."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.dispatch.answers import Computation, refusal, whole_result
from thalweg.dispatch.messages import check_length, parse
from thalweg.dispatch.session import Slices, dispatch
from thalweg.editing.catalogue import Catalogue, catalogue
from thalweg.protocol.errors import BusyError, Fault
from thalweg.runs.result import SceneResult, to_json
from thalweg.server.scheduler import Scheduler

router = APIRouter()

EXAMPLE = {
    "problem": {"kind": "formula", "formula": "(a-x)^2 + b(y-x^2)^2", "parameters": {"a": 1, "b": 100}},
    "start": [-1.2, 1],
    "methods": [{"method": "gd", "rate": 0.001}, {"method": "newton"}],
    "stop": {"max_steps": 20},
}
REFUSALS = {422: "Refused", 413: "Too large", 503: "Too busy"}
# The body is read by hand, so that its size is capped and its faults are worded as everywhere else.
SCENE_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Scene"}, "example": EXAMPLE}},
}


@dataclass(frozen=True)
class Refused:
    error: Fault


def error_response(error: Exception) -> Response:
    assert isinstance(error, InputError)
    body = to_json(Refused(Fault.of(error)))
    if isinstance(error, BusyError):
        return Response(body, 503, {"Retry-After": "1"}, "application/json")
    return Response(body, 413 if isinstance(error, TooLargeError) else 422, media_type="application/json")


@router.post(
    "/api/run",
    response_model=SceneResult,
    responses={status: {"model": Refused, "description": reason} for status, reason in REFUSALS.items()},
    openapi_extra={"requestBody": SCENE_BODY},
)
async def run() -> Response:
    """Run a scene. The answer has one run for each method, in the scene's order."""
    return WholeResult()


@router.get("/api/catalogue", response_model=Catalogue)
async def offers() -> Response:
    """Every method and kind of problem, with the JSON schema of its options."""
    return Response(to_json(catalogue()), media_type="application/json")


@router.post("/api/ask", include_in_schema=False)
async def ask() -> Response:
    """One of the socket's messages, for networks that block websockets."""
    return Lines()


@router.get("/health")
async def health(request: Request) -> dict[str, str | int]:
    """Answers 200 once the workers have started, with the open sockets and requests and the answers under way."""
    scheduler: Scheduler = request.app.state.scheduler
    await scheduler.started()
    return {"status": "ok", **scheduler.load()}


class Streamed(Response, ABC):
    """Written as it is computed, until its client goes or stops reading. Before that an `InputError` is a status."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._request, self._send, self._begun = Request(scope, receive), send, False
        scheduler: Scheduler = self._request.app.state.scheduler
        with scheduler.admitting("requests"), suppress(ClientDisconnect, TimeoutError):
            await self._answer(scheduler, parse(await self._read()))

    @abstractmethod
    async def _answer(self, scheduler: Scheduler, message: Any) -> None: ...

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

    async def _relay(self, slices: Slices, after_each: bytes = b"") -> None:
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

    async def _answer(self, scheduler: Scheduler, message: Any) -> None:
        try:
            await self._relay(scheduler.compute(Computation(whole_result, message)))
        except InputError:
            # Once it is too late for a status, the body is left unfinished, which is an error to the client.
            if not self._begun:
                raise


class Lines(Streamed):
    """The replies to one of the socket's messages, a line each. As on the socket, a refusal is such a reply."""

    media_type = "application/x-ndjson"

    async def _answer(self, scheduler: Scheduler, message: Any) -> None:
        # At once, so that a proxy does not give up on an answer that is slow to begin.
        await self._write(b"", finished=False)
        try:
            await self._relay(dispatch(message, scheduler.compute), b"\n")
        except InputError as error:
            await self._write(refusal(message, error) + b"\n", finished=True)
