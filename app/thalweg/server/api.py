"""The HTTP interface."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import Receive, Scope, Send

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.runs.result import Result, to_json
from thalweg.server.answers import Slice, answer, parse, refusal, status_of, too_large, whole_result
from thalweg.server.capacity import BusyError
from thalweg.server.office import Office
from thalweg.views.catalogue import Catalogue, catalogue
from thalweg.views.protocol import Fault, kind_of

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


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


async def refuse(_: HTTPConnection, error: Exception) -> Response:
    assert isinstance(error, InputError)
    response = json_response(Refused(Fault.of(error)), status_of(error))
    if isinstance(error, BusyError):
        response.headers["Retry-After"] = "1"
    return response


async def gone(_: Request, __: Exception) -> Response:
    """A client that left halfway through its request is not worth a traceback."""
    return Response(status_code=499)


async def read_body(request: Request) -> tuple[Any, int]:
    """The JSON, and its length in bytes."""
    body = bytearray()
    chunks = request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks), limits.READING_SECONDS):
            body += chunk
            if len(body) > limits.MESSAGE_BYTES:
                raise too_large()
    except TimeoutError:
        limit = f"{limits.READING_SECONDS:g}"
        raise BusyError(Text("A request can pause for at most {limit} seconds.", limit=limit)) from None
    return parse(bytes(body)), len(body)


async def while_wanted(request: Request, slices: AsyncGenerator[Slice, None]) -> AsyncGenerator[Slice, None]:
    """Raises `ClientDisconnect` once the client has gone."""
    async with aclosing(slices):
        async for part in slices:
            yield part
            if await request.is_disconnected():
                raise ClientDisconnect


@router.post(
    "/api/run",
    response_model=Result,
    responses={status: {"model": Refused, "description": reason} for status, reason in REFUSALS.items()},
    openapi_extra={"requestBody": SCENE_BODY},
)
async def run(request: Request) -> Response:
    """Run a scene. The answer has one run for each method, in the scene's order."""
    office: Office = request.app.state.office
    with office.admitting("requests"):
        slices = while_wanted(request, office.slices(whole_result, *await read_body(request)))
        (result,) = [reply async for part in slices for reply in part.replies]
    return Response(result, media_type="application/json")


@router.get("/api/catalogue", response_model=Catalogue)
async def offers() -> Response:
    """Every method and kind of problem, with the JSON schema of its options."""
    return json_response(catalogue())


class Lines(Response):
    """An answer, a line a reply. Unlike with a `StreamingResponse`, a client that stops reading is dropped."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(replies: list[bytes], more: bool = True) -> None:
            body = b"".join(reply + b"\n" for reply in replies)
            async with asyncio.timeout(limits.READING_SECONDS):
                await send({"type": "http.response.body", "body": body, "more_body": more})

        request = Request(scope, receive)
        office: Office = request.app.state.office
        with office.admitting("requests"):
            message, length = await read_body(request)
            headers = [(b"content-type", b"application/x-ndjson"), (b"x-accel-buffering", b"no")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            with suppress(ClientDisconnect, TimeoutError):
                try:
                    slices = office.slices(answer, message, length, background=kind_of(message).background)
                    async with aclosing(while_wanted(request, slices)) as wanted:
                        async for replies, finished in wanted:
                            if replies:
                                await write(replies, more=not finished)
                except InputError as error:
                    await write([refusal(message, error)], more=False)


@router.post("/api/ask", include_in_schema=False)
async def ask() -> Response:
    """One of the socket's messages, for networks that block websockets."""
    return Lines()


@router.get("/health")
async def health(request: Request) -> dict[str, str | int]:
    """Answers 200 while the server is up, with the open sockets and requests and the answers under way."""
    return {"status": "ok", **request.app.state.office.load()}
