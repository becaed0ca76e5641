"""The page and a recording as one HTML file, which may load nothing from elsewhere."""

import re
import zlib
from base64 import b64encode
from mimetypes import guess_type

from thalweg.core.static import STATIC
from thalweg.exports.recording import Recording
from thalweg.page import bundle
from thalweg.protocol.slices import Sliced
from thalweg.protocol.translation import recording_json

POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; connect-src data: blob:; "
    "base-uri 'none'"
)
BOOT = "js/exports/replay/boot.js"
PACKED_AT_ONCE = 100_000

_RELATIVE_URL = re.compile(r'url\("(\.\./[^"]+)"\)')


def one_file(recording: Recording, script: str, allowed: str, *, before: str = "", after: str = "") -> Sliced[str]:
    """`allowed` adds to the security policy. The page starts between the markup `before` and that `after`."""
    before += yield from packed("recording", recording_json(recording))
    before += yield from packed("modules", script.encode())
    styles = _RELATIVE_URL.sub(_inlined_url, bundle.styles())
    head = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}; {allowed}">\n<style>{styles}</style>'
    page = _read("index.html").replace("static/icon.svg", _data_url("icon.svg")).replace("<!-- files -->", head)
    return page.replace("</body>", f"{before}<script>{_read(BOOT)}</script>{after}</body>")


def packed(name: str, data: bytes) -> Sliced[str]:
    """An element for the boot script to unpack. In base 64, nothing that a user wrote can be taken for markup."""
    packer, parts = zlib.compressobj(wbits=zlib.MAX_WBITS | 16), []
    for start in range(0, len(data), PACKED_AT_ONCE):
        parts.append(packer.compress(data[start : start + PACKED_AT_ONCE]))
        yield ()
    text = b64encode(b"".join([*parts, packer.flush()])).decode()
    return f'<script type="text/plain" id="packed-{name}">{text}</script>\n'


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _data_url(name: str) -> str:
    kind = guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{b64encode((STATIC / name).read_bytes()).decode()}"


def _inlined_url(found: re.Match[str]) -> str:
    return f'url("{_data_url(found[1].removeprefix("../"))}")'
