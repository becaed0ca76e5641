"""One HTML file that holds the page, plotly.js and a recording, and needs nothing else."""

from collections.abc import Generator, Sequence
from functools import cache

from thalweg.exports.one_file import one_file, packed
from thalweg.exports.progress import ExportProgress
from thalweg.exports.recording import record
from thalweg.page import bundle
from thalweg.page.assets import plotly_js
from thalweg.protocol.slices import finished
from thalweg.scene.scene import Scene, viewed

ALLOWED = "script-src 'unsafe-inline' blob:"
REPLACED_MODULES = {"js/state/connection.js": "js/exports/replay/connection.js"}


def replay_html(scene: Scene, script: str | None = None) -> str:
    """A page that replays the scene with no server and no network. Raises `InputError`.

    `script` replaces the page's modules.
    """
    return finished(replay_in_slices(scene, script))


def replay_in_slices(scene: Scene, script: str | None = None) -> Generator[Sequence[ExportProgress], None, str]:
    # A challenge asks the reader to change the scene.
    recording = yield from record(viewed(scene, budget=None))
    return (yield from one_file(recording, script or bundle.script(REPLACED_MODULES), ALLOWED, before=_packed_plotly()))


@cache
def _packed_plotly() -> str:
    return finished(packed("plotly", plotly_js().read_bytes()))
