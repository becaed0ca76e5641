"""One HTML file that holds the page, plotly.js and a recording, and needs nothing else."""

import re
import zlib
from base64 import b64encode
from collections.abc import Generator, Sequence
from functools import cache
from mimetypes import guess_type

from thalweg.core.static import STATIC
from thalweg.exports.progress import ExportProgress
from thalweg.exports.recording import record
from thalweg.page import bundle
from thalweg.page.assets import plotly_js
from thalweg.protocol.slices import Sliced, finished
from thalweg.protocol.translation import recording_json
from thalweg.scene.scene import Scene

POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; connect-src data: blob:; base-uri 'none'"
)
BOOT = "js/exports/replay/boot.js"
REPLACED_MODULES = {"js/state/connection.js": "js/exports/replay/connection.js"}
PACKED_AT_ONCE = 100_000

_RELATIVE_URL = re.compile(r'url\("(\.\./[^"]+)"\)')


def replay_html(scene: Scene, script: str | None = None) -> str:
    """A page that replays the scene with no server and no network. Raises `InputError`.

    `script` replaces the page's modules.
    """
    return finished(replay_in_slices(scene, script))


def replay_in_slices(scene: Scene, script: str | None = None) -> Generator[Sequence[ExportProgress], None, str]:
    recording = yield from record(scene)
    # In base 64, nothing that a user wrote can be taken for markup.
    packs = {
        "recording": (yield from _packed(recording_json(recording))),
        "modules": (yield from _packed((script or bundle.script(REPLACED_MODULES)).encode())),
        "plotly": _packed_plotly(),
    }
    scripts = "".join(f'<script type="text/plain" id="packed-{name}">{text}</script>\n' for name, text in packs.items())
    styles = _RELATIVE_URL.sub(_inlined_url, bundle.styles())
    head = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n<style>{styles}</style>'
    page = _read("index.html").replace("static/icon.svg", _data_url("icon.svg"))
    return page.replace("<!-- files -->", head).replace("</body>", f"{scripts}<script>{_read(BOOT)}</script></body>")


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _data_url(name: str) -> str:
    kind = guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{b64encode((STATIC / name).read_bytes()).decode()}"


def _inlined_url(found: re.Match[str]) -> str:
    return f'url("{_data_url(found[1].removeprefix("../"))}")'


def _packed(data: bytes) -> Sliced[str]:
    packer, parts = zlib.compressobj(wbits=zlib.MAX_WBITS | 16), []
    for start in range(0, len(data), PACKED_AT_ONCE):
        parts.append(packer.compress(data[start : start + PACKED_AT_ONCE]))
        yield ()
    return b64encode(b"".join([*parts, packer.flush()])).decode()


@cache
def _packed_plotly() -> str:
    return finished(_packed(plotly_js().read_bytes()))
