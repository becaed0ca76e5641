"""A scene made ready for the page: opened from a link or a file, and described."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.course.syllabus import linked_scene
from thalweg.editing.framing import framing_points, window_for
from thalweg.editing.presets import presets
from thalweg.geometry.equal_axes import equal_axes_limit
from thalweg.geometry.map_plane import Cut, along_coordinates, fitted, plane_of
from thalweg.geometry.projection import follows_runs
from thalweg.geometry.shapes import Finite
from thalweg.geometry.typeset import mathml
from thalweg.panels.classes import classifier_of
from thalweg.problems.formula.constraints.compiled import TypedConstraints
from thalweg.problems.formula.problem import FormulaProblem
from thalweg.problems.regularised import weight_range
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.scene.dials import PageDial
from thalweg.scene.link import write_link
from thalweg.scene.plane import WHOLE_DIMENSIONS
from thalweg.scene.scene import Scene, read_scene, viewed, without_idle_dials

LONGEST_LINK = 60_000
# By a fragment that cannot be guessed: the scenes of `thalweg.serve` that hold more of a table than their links do.
HELD_SCENES: dict[str, Scene] = {}


@dataclass(frozen=True)
class ShownConstraint:
    """One link of a comparison. `entry` is its index in `problem.constraints`, or None if it is in the formula."""

    entry: int | None
    text: str
    latex: str
    mathml: str


@dataclass(frozen=True)
class Setup:
    """`scene` is None where the page already has it, and `link` where the scene is too large for one.

    `rows` counts the rows of data, if there are any, and `has_classes` is whether the data panel shows them by class.
    `start` is the point that the runs leave from, in the same coordinates as their points.
    `note` is about the map's plane, and `notes` say how the problem was read.
    `negated` is whether f is the negative of a formula to maximise, which the first of the `notes` then says.
    `weight_range` is where the slider of a regulariser's weight ends, if the problem can have one.
    `follows` names the types of request whose replies come next unasked, under the same `id`.
    """

    scene: Scene | None
    link: str | None
    mathml: str
    constraints: list[ShownConstraint]
    dimension: int
    rows: int
    has_classes: bool
    is_network: bool
    negated: bool
    variables: list[str]
    parameters: dict[str, float]
    start: Finite
    cut: Cut | None
    axes: tuple[str, str]
    equal_axes_limit: float | None
    note: str | None
    notes: Sequence[str]
    dials: list[PageDial]
    weight_range: float | None
    follows: Sequence[str] = ()
    type: Literal["setup"] = "setup"


class OpenRequest(Request):
    """The scene of a link or a file, or with neither the opening scene."""

    type: Literal["open"] = "open"
    link: str = ""
    scene: RunnableScene | None = None

    def answer(self) -> Job:
        scene = read_scene(self.scene) if self.scene else HELD_SCENES.get(self.link)
        scene = scene or (linked_scene(self.link) if self.link.strip("#") else presets().opening)
        yield [(yield from set_up(_with_edges_apart(scene)))]


def _with_edges_apart(scene: Scene) -> Scene:
    """Only a constraint with a box of its own can be dragged. A challenge's problem must stay as it was set."""
    problem = scene.problem
    if isinstance(problem, FormulaProblem) and not (scene.view.locked or scene.view.budget):
        # Some constraints can be read only together with the others.
        with suppress(InputError):
            if (apart := problem.separated(problem.constraints)).formula != problem.formula:
                scene = scene.model_copy(update={"problem": apart})
                scene.release()
    return scene


class DescribeRequest(Request):
    type: Literal["describe"] = "describe"
    scene: RunnableScene

    def answer(self) -> Job:
        yield [replace((yield from set_up(self.scene)), scene=None)]


@dataclass(frozen=True)
class Link:
    link: str | None
    type: Literal["link"] = "link"


class LinkRequest(Request):
    type: Literal["link"] = "link"
    scene: RunnableScene

    def answer(self) -> Job:
        yield [Link(_link(self.scene))]


def _link(scene: Scene) -> str | None:
    if any(isinstance(field, str) and len(field) > LONGEST_LINK for _, field in scene.problem.for_sharing()):
        return None
    link = write_link(without_idle_dials(scene))
    return link if len(link) <= LONGEST_LINK else None


def set_up(scene: Scene) -> Generator[tuple[()], None, Setup]:
    f, start = scene.objective, scene.start_point
    if scene.start is None and not scene.uses_start() and scene.problem.usual_start(scene.seed) is None:
        # For a method that is added on the page.
        scene = scene.model_copy(update={"start": tuple(start.tolist())})
    size = len(start)
    needs_cut = 2 < size <= WHOLE_DIMENSIONS
    # A plane that follows the runs comes with its own window.
    needs_window = scene.view.window is None and not follows_runs(scene)
    points = (yield from framing_points(scene)) if needs_cut or needs_window else start[None]
    note = None
    if not needs_cut:
        plane = plane_of(scene, None)
    elif scene.view.plane == ("path",):
        plane, note = fitted(points, points[-1])
    else:
        plane, note = along_coordinates(list(f.variables), scene.view.plane, points[-1])
    if size > WHOLE_DIMENSIONS and not follows_runs(scene):
        note = Text("{count} dimensions, projected on a plane through the start", count=f"{size:,}")
    if needs_window:
        scene = viewed(scene, window=window_for(f, points, plane))
    links = f.constraints.links if isinstance(f.constraints, TypedConstraints) else []
    can_add, added = hasattr(scene.problem, "regulariser"), getattr(scene.problem, "regulariser", None)
    return Setup(
        scene=without_idle_dials(scene),
        link=_link(scene),
        mathml=mathml(scene.problem.latex() + (rf", \quad \text{{regulariser}} \; {added.latex()}" if added else "")),
        weight_range=weight_range(f, added.norm if added else "l1", start) if can_add else None,
        constraints=[ShownConstraint(each.entry, each.place.text, each.latex, mathml(each.latex)) for each in links],
        dimension=size,
        rows=f.row_count,
        has_classes=classifier_of(scene) is not None,
        is_network=f.is_network,
        negated=f.negated,
        variables=list(f.variables) if size <= WHOLE_DIMENSIONS else [],
        parameters=scene.problem.parameter_values(),
        start=start if size <= WHOLE_DIMENSIONS else plane.project(start),
        cut=Cut(origin=plane.origin.tolist(), basis=plane.basis.tolist()) if needs_cut else None,
        axes=plane.names if size > 2 else (f.variables[0], f.variables[1] if size == 2 else "f"),
        equal_axes_limit=equal_axes_limit(f),
        note=note,
        notes=scene.problem.notes(),
        dials=[*scene.dials().values()],
    )
