"""One HTML file that shows a recording at once, and then computes with the engine that it carries."""

import sys
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.course.files import BUILT_IN, lesson_files
from thalweg.exports.one_file import one_file
from thalweg.exports.progress import ExportProgress
from thalweg.exports.recording import record
from thalweg.methods.base.method import Method
from thalweg.page import bundle
from thalweg.protocol.slices import Sliced
from thalweg.scene.scene import Scene
from thalweg.user_code.faults import is_built_in

# The worker and Pyodide's modules have `data:` addresses. Pyodide evaluates JavaScript to link NumPy's compiled code.
ALLOWED = "script-src 'unsafe-inline' 'unsafe-eval' blob: data:"
REPLACED_MODULES = {
    "js/state/connection.js": "js/site/connection.js",
    "js/site/files.js": "js/exports/live/contents.js",
    "js/site/recording.js": "js/exports/live/contents.js",
}
# Where static/js/engine/engine.js puts a browser's own engine, to be copied.
OWN_ENGINE = Path("/engine")
# Base 64 would make the file a megabyte larger. Without "<", "&" and quotes, these need no escaping in HTML.
DIGITS = np.frombuffer(bytes(range(ord("("), ord("~"))).replace(b"<", b""), np.uint8)
ENCODED_AT_ONCE = 200_000


def live_in_slices(scene: Scene) -> Generator[Sequence[ExportProgress], None, str]:
    """Raises `InputError`."""
    if name := next(_own_code(scene), None):
        message = Text(
            "“{name}” is your own Python, which a live file cannot carry. Export a replay instead.", name=name
        )
        raise InputError(message)
    parts = []
    for name, data in (yield from _engine(scene)).items():
        parts.append(f'<script type="text/plain" id="engine-{name}" data-size="{len(data)}">')
        for start in range(0, len(data), ENCODED_AT_ONCE):
            parts.append(_in_base_85(data[start : start + ENCODED_AT_ONCE]))
            yield ()
        parts.append("</script>\n")
    recording = yield from record(scene, brief=True)
    return (yield from one_file(recording, bundle.script(REPLACED_MODULES), ALLOWED, after="".join(parts)))


def _own_code(part: Scene | Method) -> Iterator[str]:
    """The names of the user's function and methods, also of those inside another method."""
    if isinstance(part, Scene) and part.problem.kind == "python":
        yield vars(part.problem)["function"]
    if not is_built_in(type(part).__module__):
        yield type(part).__name__
    for inner in part.methods if isinstance(part, Scene) else vars(part).values():
        if isinstance(inner, Method):
            yield from _own_code(inner)


def _engine(scene: Scene) -> Sliced[dict[str, bytes]]:
    if sys.platform == "emscripten":
        return {path.name: path.read_bytes() for path in OWN_ENGINE.iterdir()}
    from thalweg.exports.engine.in_background import packed_in_slices  # A browser has none of that folder.

    file = lesson_files().get(scene.view.lesson or "")
    return (yield from packed_in_slices([file.path] if file and file.path.parent != BUILT_IN else []))


def _in_base_85(data: bytes) -> str:
    """Five digits for each little-endian word of four bytes, the highest digit first."""
    words = np.frombuffer(data + bytes(-len(data) % 4), "<u4")
    return bytes(DIGITS[words[:, None] // 85 ** np.arange(4, -1, -1, dtype=np.uint32) % 85]).decode()
