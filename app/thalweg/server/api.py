"""The HTTP interface."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.runs.result import Result, to_json
from thalweg.server.answers import answer, parse, refusal, status_of, too_large, whole_result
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


async def refuse(_: Request, error: Exception) -> Response:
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
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.MESSAGE_BYTES:
            raise too_large()
    return parse(bytes(body)), len(body)


@router.post(
    "/api/run",
    response_model=Result,
    responses={status: {"model": Refused, "description": reason} for status, reason in REFUSALS.items()},
    openapi_extra={"requestBody": SCENE_BODY},
)
async def run(request: Request) -> Response:
    """Run a scene. The answer has one run for each method, in the scene's order."""
    office: Office = request.app.state.office
    async with aclosing(office.slices(whole_result, *await read_body(request))) as slices:
        while not (part := await anext(slices)).finished:
            if await request.is_disconnected():
                raise ClientDisconnect
    return Response(part.replies[0], media_type="application/json")


@router.get("/api/catalogue", response_model=Catalogue)
async def offers() -> Response:
    """Every method and kind of problem, with the JSON schema of its options."""
    return json_response(catalogue())


@router.post("/api/ask", include_in_schema=False)
async def ask(request: Request) -> Response:
    """One of the socket's messages, answered a line a reply, for networks that block websockets."""
    office: Office = request.app.state.office
    message, length = await read_body(request)

    async def lines() -> AsyncIterator[bytes]:
        try:
            async with aclosing(
                office.slices(answer, message, length, background=kind_of(message).background)
            ) as slices:
                async for replies, _ in slices:
                    if replies:
                        yield b"\n".join(replies) + b"\n"
        except InputError as error:
            yield refusal(message, error) + b"\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})


@router.get("/health")
async def health(request: Request) -> dict[str, str | int]:
    """Answers 200 while the server is up, with the open sockets and the answers under way."""
    return {"status": "ok", **request.app.state.office.load()}
