"""The HTTP interface."""

from fastapi import APIRouter, Request, Response

from thalweg.editing.catalogue import Catalogue, catalogue
from thalweg.runs.result import SceneResult, to_json
from thalweg.server.refusals import Refused
from thalweg.server.streaming import Lines, WholeResult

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
    """Answers 200 while the server is up, with the open sockets and requests and the answers under way."""
    return {"status": "ok", **request.app.state.office.load()}
