"""Everything that a replay answers from, made by the requests that the live page sends."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from time import perf_counter

from thalweg.core.errors import InputError
from thalweg.runs.scene import Scene
from thalweg.runs.view import Window
from thalweg.views.catalogue import Catalogue, catalogue
from thalweg.views.detail import DetailRequest
from thalweg.views.exports.details import Details, record_details
from thalweg.views.exports.grounds import Ground, record_grounds
from thalweg.views.exports.rows import joined
from thalweg.views.exports.slices import Progress, Sliced, gathered, viewed
from thalweg.views.landscape import Landscape
from thalweg.views.paths import RunRequest
from thalweg.views.plane import Cut, plane_of
from thalweg.views.setup import Setup, set_up

# For each panel that has a request of its own. Past it, only the run in focus has that panel.
PANEL_SECONDS = 4.0
PANEL_GRID = 160


@dataclass(frozen=True)
class Recording:
    """`panels` has, for the type of each panel's own request, its replies with each run in focus."""

    catalogue: Catalogue
    setup: Setup
    run: list[object]
    shortened: bool
    grounds: list[Ground]
    details: Details
    panels: dict[str, dict[str, list[object]]]


def record(scene: Scene) -> Generator[Sequence[Progress], None, Recording]:
    # A lesson or a challenge asks the reader to change the scene.
    setup = yield from set_up(viewed(scene, lesson=None, beat=0, budget=None))
    assert setup.scene is not None and setup.scene.view.window is not None
    scene, cut, window = setup.scene, setup.cut, setup.scene.view.window
    replies = yield from gathered(RunRequest(scene=scene, compare=True))
    runs, shortened = joined(replies, len(scene.methods))
    ends = [plane_of(scene, cut).project(run.points[-1]) if cut else run.points[-1] for run in runs]
    grounds = yield from record_grounds(scene, cut, window, [end for end in ends if len(end) == 2])
    panels = yield from _record_panels(scene, cut, window)
    landscape = grounds[0].landscape
    levels = tuple(landscape.levels.tolist()) if isinstance(landscape, Landscape) else ()
    opening = DetailRequest(scene=scene, cut=cut, window=window, levels=levels)
    details = yield from record_details(opening, [len(run.values) - 1 for run in runs])
    return Recording(catalogue(), setup, [*runs, replies[-1]], shortened, grounds, details, panels)


def _record_panels(scene: Scene, cut: Cut | None, window: Window) -> Sliced[dict[str, dict[str, list[object]]]]:
    """A panel's own request is the one that has its name. It is given those of the usual fields that it takes."""
    # The protocol imports this module while it looks for requests.
    from thalweg.views.protocol import REQUESTS, Fault, Refusal

    focus = min(scene.view.run, max(len(scene.methods) - 1, 0))
    panels: dict[str, dict[str, list[object]]] = {}
    for name in REQUESTS.keys() & scene.view.panels:
        kind, deadline = REQUESTS[name], perf_counter() + PANEL_SECONDS
        panels[name] = {}
        for run in dict.fromkeys([focus, *range(len(scene.methods))]):
            usual = {"scene": viewed(scene, run=run), "cut": cut, "window": window}
            usual |= {"run": run, "columns": PANEL_GRID, "rows": PANEL_GRID}
            request = kind.model_validate({key: value for key, value in usual.items() if key in kind.model_fields})
            try:
                panels[name][str(run)] = yield from gathered(request)
            except InputError as error:
                panels[name][str(run)] = [Refusal(Fault.of(error))]
            if perf_counter() > deadline:
                break
    return panels
