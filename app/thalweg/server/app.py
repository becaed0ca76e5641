"""Puts the web application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.requests import HTTPConnection
from starlette.responses import Response

from thalweg.core.errors import InputError
from thalweg.scene.scene import Scene
from thalweg.server import files, http
from thalweg.server.scheduler import Scheduler
from thalweg.server.websocket import serve_socket


async def _refuse(_: HTTPConnection, error: Exception) -> Response:
    return http.error_response(error)


def create_app(workers: int, loopback: bool) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.scheduler = Scheduler(workers)
        yield
        await app.state.scheduler.close()

    app = FastAPIOffline(
        title="Thalweg",
        version=version("thalweg"),
        summary="Runs optimisation methods on a scene. The websocket at /ws streams the same rows.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        # Such a redirect would lead out of a proxy's sub-path.
        redirect_slashes=False,
        static_url=f"/{files.SWAGGER}",
        # Relative to the document, so that it holds under any sub-path.
        servers=[{"url": "."}],
    )
    app.state.loopback = loopback
    app.include_router(http.router)
    app.include_router(files.router)
    app.add_api_websocket_route("/ws", serve_socket)
    app.mount("/static", files.static_file)
    app.add_exception_handler(InputError, _refuse)
    # A sandboxed frame has no origin of its own. The server holds no secrets and takes no credentials.
    app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"])
    routes_only = app.openapi

    def openapi() -> dict[str, Any]:
        document = routes_only()
        scene = Scene.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= {**scene.pop("$defs"), "Scene": scene}
        return document

    app.openapi = openapi  # type: ignore[method-assign]  # FastAPI's documented way to extend the document.
    return app
