"""Serves the page and plotly.js."""

import gzip
from functools import cache, lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from thalweg.views.assets import STATIC, modules, plotly_js, style_sheets

router = APIRouter(include_in_schema=False)

PLOTLY = f"plotly-{version('plotly')}.js"
SWAGGER = "swagger"
# Nothing loads from another host, and any site may frame the page.
POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; base-uri 'none'"


# Not from `mimetypes`, which asks the Windows registry, and that often calls JavaScript plain text.
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".json": "application/json",
}


@lru_cache(maxsize=512)
def _contents(path: Path, _modified: int) -> tuple[bytes, bytes, str]:
    plain = path.read_bytes()
    return plain, gzip.compress(plain, 6), f'W/"{sha256(plain).hexdigest()[:20]}"'


def file_response(path: Path, asked: Headers, caching: str) -> Response:
    """From memory and compressed once, since a whole class asks for the same files in the same second."""
    plain, packed, tag = _contents(path, path.stat().st_mtime_ns)
    headers = {"Cache-Control": caching, "Vary": "Accept-Encoding", "ETag": tag}
    if asked.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    media_type = MEDIA_TYPES.get(path.suffix, "text/plain")
    if "gzip" not in asked.get("accept-encoding", ""):
        return Response(plain, headers=headers, media_type=media_type)
    return Response(packed, headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type)


@cache
def _static_files() -> dict[str, Path]:
    return {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.is_file()}


async def static_file(scope: Scope, receive: Receive, send: Send) -> None:
    name = scope["path"].partition("/static/")[2]
    if scope["type"] != "http" or name not in _static_files():
        raise HTTPException(404)
    # Checked on every load, so that an upgrade never mixes old modules with new.
    await file_response(_static_files()[name], Headers(scope=scope), "no-cache")(scope, receive, send)


@cache
def _index() -> str:
    # Named up front, the modules load side by side and not one import after another.
    links = [f'<link rel="stylesheet" href="static/{name}">' for name in style_sheets()]
    links += [f'<link rel="modulepreload" href="static/{name}">' for name in modules()]
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    return page.replace("plotly.js", PLOTLY).replace("<!-- files -->", "".join(links))


@router.get("/")
async def index() -> Response:
    return HTMLResponse(_index(), headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"})


@router.get("/docs")
async def reference() -> Response:
    """FastAPI's own has absolute addresses, which break under a proxy's sub-path."""
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Thalweg API",
        swagger_js_url=f"{SWAGGER}/swagger-ui-bundle.js",
        swagger_css_url=f"{SWAGGER}/swagger-ui.css",
        swagger_favicon_url=f"{SWAGGER}/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get(f"/{PLOTLY}")
def plotly(request: Request) -> Response:
    return file_response(plotly_js(), request.headers, "public, max-age=31536000, immutable")


def pack_plotly() -> None:
    """Compress it ahead of the first visitor."""
    file_response(plotly_js(), Headers(), "")
