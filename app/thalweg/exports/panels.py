"""What a replay holds for the panels that send requests of their own."""

from time import perf_counter
from typing import TypeAlias

from thalweg.core.errors import InputError
from thalweg.core.validation import validate
from thalweg.experiments.basins import BasinsRequest
from thalweg.experiments.scaling import ScalingRequest
from thalweg.experiments.sweep import SweepRequest
from thalweg.geometry.equal_axes import has_equal_axes, widened
from thalweg.geometry.map_plane import Cut
from thalweg.panels.classes import ExamplesRequest, classifier_of
from thalweg.panels.data import BatchRequest, CloudRequest, CurvesRequest
from thalweg.panels.lasso_path import LassoPathRequest
from thalweg.panels.projection import ProjectionRequest
from thalweg.panels.seeds import SeedsRequest
from thalweg.panels.spectrum import CurvatureRequest, SpectrumRequest
from thalweg.panels.surface import SurfaceRequest
from thalweg.problems.families import FamilyProblem
from thalweg.protocol.errors import Fault, Refusal
from thalweg.protocol.request import Request, by_type
from thalweg.protocol.slices import Sliced
from thalweg.scene.scene import Scene, viewed
from thalweg.scene.view import Window

# By the request's type, and then by the run in focus, or `ANY_RUN` where that makes no difference.
PanelReplies: TypeAlias = dict[str, dict[str, list[object]]]
ANY_RUN = "any"

REQUESTS = by_type(
    BasinsRequest,
    BatchRequest,
    CloudRequest,
    CurvatureRequest,
    CurvesRequest,
    ExamplesRequest,
    LassoPathRequest,
    ProjectionRequest,
    ScalingRequest,
    SeedsRequest,
    SpectrumRequest,
    SurfaceRequest,
    SweepRequest,
)
# These take a scene that has only the method in focus.
ABOUT_ONE_METHOD = ("basins", "sweep")
# An experiment is recorded as far as it gets in this time, after which none is begun for a further method.
SECONDS = 10.0
BASIN_CELLS = {"across": 8, "up": 5}


def _request(name: str, scene: Scene, **more: object) -> Request | None:
    """The request of that type, given those of the usual fields that it takes."""
    if name not in REQUESTS:
        return None
    view, kind = scene.view, REQUESTS[name]
    usual: dict[str, object] = {"scene": scene, "problem": scene.problem, "seed": scene.seed, "option": view.sweep}
    usual |= {"question": view.question, **BASIN_CELLS, **more}
    return validate(kind, {key: usual[key] for key in usual.keys() & kind.model_fields})


def _latest(name: str, scene: Scene, cut: Cut | None, window: Window) -> Sliced[list[object] | None]:
    """The last reply of each kind, since an experiment's every report holds all that came before."""
    latest: dict[type, object] = {}
    deadline = perf_counter() + SECONDS
    try:
        if (request := _request(name, scene, cut=cut, window=window)) is None:
            return None
        for batch in request.answer():
            latest |= {type(reply): reply for reply in batch}
            if batch and perf_counter() > deadline:
                break
            yield ()
    except InputError as error:
        return [Refusal(Fault.of(error))]
    return list(latest.values())


def _basins_window(scene: Scene, window: Window) -> Window:
    """Where the axes are equal, the panel shows more than the scene's window."""
    equal = has_equal_axes(scene.objective, (window[1] - window[0], window[3] - window[2]))
    return widened(widened(window, 0.9), BASIN_CELLS["across"] / BASIN_CELLS["up"]) if equal else window


def _request_types(scene: Scene) -> list[str]:
    """Most panels' requests have the panel's name."""
    known = isinstance(scene.problem, FamilyProblem) and scene.problem.spectrum() is not None
    types = {"data": ["examples" if classifier_of(scene) else "cloud"], "spectrum": [] if known else ["curvature"]}
    types["spectrum"] += ["spectrum"] * isinstance(scene.problem, FamilyProblem)
    always = ["projection"] * (scene.plane is not None) + ["seeds"] * (scene.view.seeds > 1)
    return [*always, *(name for panel in scene.view.panels for name in types.get(panel, [panel]))]


def record_panels(scene: Scene, cut: Cut | None, window: Window) -> Sliced[PanelReplies]:
    panels: PanelReplies = {}
    for name in _request_types(scene):
        scenes = {ANY_RUN: scene}
        runs = [min(scene.view.run, len(scene.methods) - 1), *range(len(scene.methods))]
        if name == "curvature" and scene.methods:
            scenes = {str(run): viewed(scene, run=run) for run in runs}
        if name in ABOUT_ONE_METHOD and scene.methods:
            scenes = {str(run): scene.model_copy(update={"methods": (scene.methods[run],)}) for run in runs}
        deadline = perf_counter() + SECONDS
        for key, each in scenes.items():
            replies = yield from _latest(name, each, cut, _basins_window(scene, window) if name == "basins" else window)
            if replies is not None:
                panels.setdefault(name, {})[key] = replies
            if perf_counter() > deadline:
                break
    return panels


def step_requests(scene: Scene, panels: PanelReplies) -> list[Request]:
    """The requests that the open panels send again at every step."""
    if "cloud" not in panels or (window := getattr(panels["cloud"][ANY_RUN][0], "window", None)) is None:
        return []
    return [request for name in ("curves", "batch") if (request := _request(name, scene, window=window))]
