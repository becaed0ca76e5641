"""Serves the page and plotly.js."""

import gzip
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from thalweg.page import bundle
from thalweg.page.assets import plotly_js, plotly_name, static_files
from thalweg.page.index import index_html

router = APIRouter(include_in_schema=False)

SWAGGER = "swagger"
# Nothing loads from another host, no script but the page's own runs inline, and any site may frame the page.
POLICY = (
    "default-src {own}; script-src {own} 'sha256-{digest}'; "
    "style-src {own} 'unsafe-inline'; img-src {own} data: blob:; base-uri 'none'"
)
# All that a policy can say of a host.
HOST = re.compile(r"[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)*(:[0-9]+)?")


# Not from `mimetypes`, which asks the Windows registry, and that often calls JavaScript plain text.
MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".json": "application/json",
}


class File:
    """Held in memory and compressed once, since a whole class asks for the same files in the same second."""

    def __init__(self, plain: bytes, suffix: str) -> None:
        self._plain, self._packed = plain, gzip.compress(plain, 6)
        self._media_type = MEDIA_TYPES.get(suffix, "text/plain")
        self._tag = f'W/"{sha256(plain).hexdigest()[:20]}"'

    def response(self, asked: Headers, caching: str) -> Response:
        headers = {"Cache-Control": caching, "Vary": "Accept-Encoding", "ETag": self._tag}
        if asked.get("if-none-match") == self._tag:
            return Response(status_code=304, headers=headers)
        if "gzip" not in asked.get("accept-encoding", ""):
            return Response(self._plain, headers=headers, media_type=self._media_type)
        return Response(self._packed, headers=headers | {"Content-Encoding": "gzip"}, media_type=self._media_type)


@cache
def _static_files() -> dict[str, File]:
    return {name: File(path.read_bytes(), path.suffix) for name, path in static_files().items()}


@cache
def _plotly() -> File:
    return File(plotly_js().read_bytes(), ".js")


async def static_file(scope: Scope, receive: Receive, send: Send) -> None:
    name = scope["path"].partition("/static/")[2]
    if scope["type"] != "http" or name not in _static_files():
        raise HTTPException(404)
    # Checked on every load, so that an upgrade never mixes an old page with a new server.
    await _static_files()[name].response(Headers(scope=scope), "no-cache")(scope, receive, send)


@cache
def _index() -> tuple[File, str]:
    """The page and the digest of its script."""
    script = bundle.script()
    return File(index_html(script).encode(), ".html"), _digest(script)


def _digest(script: str) -> str:
    return b64encode(sha256(script.encode()).digest()).decode()


def _policy(digest: str, asked: Headers) -> str:
    """It names the host too, because in WebKit 'self' matches nothing inside a sandboxed frame."""
    host = asked.get("x-forwarded-host", asked.get("host", "")).partition(",")[0]
    named = [f"{scheme}://{host}" for scheme in ("http", "https", "ws", "wss") if HOST.fullmatch(host)]
    return POLICY.format(own=" ".join(["'self'", *named]), digest=digest)


@router.get("/")
async def index(request: Request) -> Response:
    page, digest = _index()
    response = page.response(request.headers, "no-cache")
    response.headers["Content-Security-Policy"] = _policy(digest, request.headers)
    # For the Share dialog, which must not promise a room what only this machine can open.
    response.headers["Thalweg-Listens"] = "loopback" if request.app.state.loopback else "network"
    return response


@router.get("/docs")
async def reference(request: Request) -> Response:
    """FastAPI's own has absolute addresses, which break under a proxy's sub-path."""
    response = get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Thalweg API",
        swagger_js_url=f"{SWAGGER}/swagger-ui-bundle.js",
        swagger_css_url=f"{SWAGGER}/swagger-ui.css",
        swagger_favicon_url=f"{SWAGGER}/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )
    script = bytes(response.body).decode().partition("<script>")[2].partition("</script>")[0]
    response.headers["Content-Security-Policy"] = _policy(_digest(script), request.headers)
    return response


@router.get(f"/{plotly_name()}")
def plotly(request: Request) -> Response:
    return _plotly().response(request.headers, "public, max-age=31536000, immutable")


def pack_files() -> None:
    """Compress them ahead of the first visitor."""
    _index()
    _static_files()
    _plotly()
