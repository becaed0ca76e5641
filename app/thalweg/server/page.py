"""Serves the page and plotly.js."""

import gzip
from functools import cache
from importlib.metadata import version

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from thalweg.views.assets import STATIC, modules, plotly_js, style_sheets

router = APIRouter(include_in_schema=False)

PLOTLY = f"plotly-{version('plotly')}.js"
# Nothing loads from another host, and any site may frame the page.
POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; base-uri 'none'"


class PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Checked on every load, so that an upgrade never mixes old modules with new.
        response.headers["Cache-Control"] = "no-cache"
        if path.endswith(".js"):
            # Python asks the Windows registry for media types, and that often calls JavaScript plain text.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


@cache
def packed_plotly() -> bytes:
    return gzip.compress(plotly_js().read_bytes(), 6)


@router.get("/")
async def index() -> Response:
    # Named up front, the modules load side by side and not one import after another.
    links = [f'<link rel="stylesheet" href="static/{name}">' for name in style_sheets()]
    links += [f'<link rel="modulepreload" href="static/{name}">' for name in modules()]
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    page = page.replace("plotly.js", PLOTLY).replace("<!-- files -->", "".join(links))
    return HTMLResponse(page, headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"})


@router.get(f"/{PLOTLY}")
def plotly(request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(plotly_js().read_bytes(), headers=headers, media_type="text/javascript")
    return Response(packed_plotly(), headers=headers | {"Content-Encoding": "gzip"}, media_type="text/javascript")
