"""What a site consists of. Only the page and its service worker have fixed names, so no cache can mix two builds."""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from thalweg.core.static import STATIC
from thalweg.editing.catalogue import catalogue
from thalweg.editing.setup import OpenRequest, Setup
from thalweg.exports.engine.archive import compressed
from thalweg.exports.engine.pack import packed_engine
from thalweg.exports.recording import record
from thalweg.page import bundle
from thalweg.page.assets import static_files
from thalweg.page.index import index_html
from thalweg.protocol.request import replies
from thalweg.protocol.slices import finished
from thalweg.protocol.translation import multilingual_json

PAGE, SERVICE_WORKER, PARTS = "index.html", "thalweg-offline.js", "thalweg-files"
MARK = '<meta name="generator" content="thalweg site">'
# Nothing loads from another host, and no script but the page's own runs inline. Pyodide needs the rest.
POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'sha256-{digest}' 'unsafe-eval' data: blob:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'"
)
REPLACED_MODULES = {
    "js/state/connection.js": "js/site/connection.js",
    "js/exports/replay/recording.js": "js/site/recording.js",
}


def site_files(links: Sequence[str] = (), lessons: Sequence[Path] = ()) -> dict[str, bytes]:
    """By their paths, with the page last. The opening scene and those of `links` are recorded. Raises `InputError`."""
    files: dict[str, bytes] = {}

    def add(name: str, data: bytes) -> dict[str, object]:
        # Not .gz, which some hosts unpack on the way and others do not.
        files[path := f"{PARTS}/{name}-{_digest(data)}.bin"] = data
        return {"path": path, "size": len(data)}

    engine = {name: add(name, data) for name, data in packed_engine(lessons).items()}
    scenes = []
    for link in dict.fromkeys(["", *links]):
        (setup,) = replies(OpenRequest(link=link))
        assert isinstance(setup, Setup) and setup.scene is not None
        recording = vars(finished(record(setup.scene, brief=True))) | {"setup": setup, "catalogue": None}
        scenes.append({"links": [link, setup.link or link], **add("scene", compressed(multilingual_json(recording)))})
    assets = {name: path.read_bytes() for name, path in static_files().items()}
    static = f"{PARTS}/static-{_digest(repr(sorted(assets.items())).encode())}/"
    files |= {static + name: data for name, data in assets.items()}

    script = bundle.script(REPLACED_MODULES)
    contents = multilingual_json({"engine": engine, "scenes": scenes, "catalogue": catalogue()}).decode()
    # So that nothing in a link can end the script.
    contents = contents.replace("<", r"\u003c")
    script = f"window.thalwegSite = {contents};\n(() => {{{script}}})();"
    page = index_html(script, static)
    policy = POLICY.format(digest=b64encode(sha256(script.encode()).digest()).decode())
    build = _digest(page.encode())
    head = f'{MARK}<meta name="build" content="{build}"><meta http-equiv="Content-Security-Policy" content="{policy}">'
    page = page.replace("<title>", f"{head}<title>", 1)
    sizes = {path: len(data) for path, data in files.items()}
    worker = f"self.SITE = {json.dumps({'build': build, 'sizes': sizes})};\n"
    worker += (STATIC / "js/site/service-worker.js").read_text(encoding="utf-8")
    return files | {SERVICE_WORKER: worker.encode(), PAGE: page.encode()}


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
