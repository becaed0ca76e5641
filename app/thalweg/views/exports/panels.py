"""What a replay holds for the panels that send requests of their own."""

from time import perf_counter
from typing import TypeAlias

from thalweg.core.errors import InputError
from thalweg.core.model import validate
from thalweg.runs.scene import Scene
from thalweg.runs.view import Window
from thalweg.views.exports.slices import Sliced, gathered, viewed
from thalweg.views.plane import Cut
from thalweg.views.request import Request

# By the request's type, and then by the run in focus.
PanelReplies: TypeAlias = dict[str, dict[str, list[object]]]

# A panel's request has the panel's name, unless it is listed here.
REQUEST_OF = {"data": "cloud"}
# Past this, a panel is not recorded for any further run.
SECONDS = 4.0
GRID = 160


def _request(name: str, scene: Scene, **more: object) -> Request | None:
    """The request of that type, given those of the usual fields that it takes."""
    # The protocol imports this module while it looks for requests.
    from thalweg.views.protocol import REQUESTS

    kind, usual = REQUESTS.get(name), {"scene": scene, "problem": scene.problem, **more}
    return validate(kind, {key: usual[key] for key in usual.keys() & kind.model_fields}) if kind else None


def record_panels(scene: Scene, cut: Cut | None, window: Window) -> Sliced[PanelReplies]:
    from thalweg.views.protocol import Fault, Refusal

    focus = min(scene.view.run, max(len(scene.methods) - 1, 0))
    panels: PanelReplies = {}
    for name in (REQUEST_OF.get(panel, panel) for panel in scene.view.panels):
        deadline = perf_counter() + SECONDS
        for run in dict.fromkeys([focus, *range(len(scene.methods))]):
            try:
                request = _request(name, viewed(scene, run=run), cut=cut, window=window, columns=GRID, rows=GRID)
                if request is None or perf_counter() > deadline:
                    break
                replies = yield from gathered(request)
            except InputError as error:
                replies = [Refusal(Fault.of(error))]
            panels.setdefault(name, {})[str(run)] = replies
    return panels


def companions(scene: Scene, panels: PanelReplies) -> list[Request]:
    """The requests that the open panels send again at every step."""
    clouds = [replies[0] for replies in panels.get("cloud", {}).values()]
    if not clouds or (window := getattr(clouds[0], "window", None)) is None:
        return []
    return [request for name in ("curves", "batch") if (request := _request(name, scene, window=window))]
