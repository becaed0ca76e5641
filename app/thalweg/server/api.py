"""The HTTP interface."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.runs.driver import drive, result_of
from thalweg.runs.result import Result, to_json
from thalweg.runs.scene import read_scene
from thalweg.server.answers import answer, parse, too_large
from thalweg.views.catalogue import Catalogue, catalogue
from thalweg.views.protocol import Fault
from thalweg.views.request import SLICE_SECONDS

router = APIRouter()

EXAMPLE = {
    "problem": {"kind": "formula", "formula": "(a-x)^2 + b(y-x^2)^2", "parameters": {"a": 1, "b": 100}},
    "start": [-1.2, 1],
    "methods": [{"method": "gd", "rate": 0.001}, {"method": "newton"}],
    "stop": {"max_steps": 20},
}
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
    return json_response(Refused(Fault.of(error)), 413 if isinstance(error, TooLargeError) else 422)


async def gone(_: Request, __: Exception) -> Response:
    """A client that left halfway through its request is not worth a traceback."""
    return Response(status_code=499)


async def read_body(request: Request) -> Any:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.MESSAGE_BYTES:
            raise too_large()
    return parse(bytes(body))


@router.post(
    "/api/run",
    response_model=Result,
    responses={422: {"model": Refused, "description": "Refused"}, 413: {"model": Refused, "description": "Too large"}},
    openapi_extra={"requestBody": SCENE_BODY},
)
async def run(request: Request) -> Response:
    """Run a scene. The answer has one run for each method, in the scene's order."""
    scene = read_scene(await read_body(request))
    runs = []
    for index in range(len(scene.methods)):
        driver = drive(scene, index, limits.RUN_SECONDS)
        driver.advance(SLICE_SECONDS)
        while driver.verdict is None:
            if await request.is_disconnected():
                raise ClientDisconnect
            await asyncio.sleep(0)
            driver.advance(SLICE_SECONDS)
        runs.append(driver.finish())
    return json_response(result_of(scene, runs))


@router.get("/api/catalogue", response_model=Catalogue)
async def offers() -> Response:
    """Every method and kind of problem, with the JSON schema of its options."""
    return json_response(catalogue())


@router.post("/api/ask", include_in_schema=False)
async def ask(request: Request) -> Response:
    """One of the socket's messages, answered a line a reply, for networks that block websockets."""
    message = await read_body(request)

    async def lines() -> AsyncIterator[bytes]:
        for replies, _ in answer(message):
            if replies:
                yield b"\n".join(replies) + b"\n"
            await asyncio.sleep(0)

    return StreamingResponse(lines(), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers 200 while the server is up."""
    return {"status": "ok"}
