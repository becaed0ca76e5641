"""What a fact can ask about a run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np

from thalweg.core.marks import Arrow, Quadratic, Readout, Trail
from thalweg.core.vector import Array, norm
from thalweg.course.links import scene_of
from thalweg.geometry.current_step import CurrentStep, M
from thalweg.geometry.map_plane import plane_of
from thalweg.panels.product import product_view
from thalweg.panels.stretched import turn_of
from thalweg.protocol.slices import finished
from thalweg.runs.cost import in_gradients
from thalweg.runs.driver import drive
from thalweg.runs.result import Run
from thalweg.scene.scene import Scene
from thalweg.verdicts.verdict import ConstrainedVerdict


@lru_cache(maxsize=16)
def _whole_run(links: tuple[str, ...], index: int) -> Run:
    return drive(scene_of(*links), index).finish()


@dataclass(frozen=True)
class RunPosition:
    """A place in one run of a scene. Row −1 is the last."""

    links: tuple[str, ...]
    index: int
    row: int
    inner: int
    name: str

    @cached_property
    def scene(self) -> Scene:
        return scene_of(*self.links)

    @property
    def run(self) -> Run:
        return _whole_run(self.links, self.index)

    @cached_property
    def current(self) -> CurrentStep:
        """The step that leaves the row."""
        row, driver = range(len(self.run.values))[self.row], drive(self.scene, self.index)
        driver.advance(to_row=row + 1)
        return CurrentStep.of(
            self.scene.objective, plane_of(self.scene, None), (-1, 1, -1, 1), driver.reached(), row, self.inner
        )

    def first_below(self, value: float) -> "RunPosition":
        return replace(self, row=int(np.flatnonzero(self.run.values < value)[0]))

    def mark(self, kind: type[M]) -> M:
        for mark in self.current.marks(kind):
            return mark
        raise LookupError(kind.__name__)


def _angle(at: RunPosition, metric: Array) -> float:
    a, b = np.diff(turn_of(at.current) or [], axis=0)
    return float(np.degrees(np.arccos(a @ metric @ b / np.sqrt((a @ metric @ a) * (b @ metric @ b)))))


def _hessian(at: RunPosition) -> Array:
    return at.scene.objective.hessian(at.current.p)


def _number(at: RunPosition) -> Array:
    shown = at.current.shown
    named = {each.name: each.term.value for each in shown.rule}
    named |= {each.term.symbols.latex: each.term.value for each in at.current.marks(Readout)}
    return np.asarray(named[at.name])


def _model(at: RunPosition) -> Array:
    model = at.mark(Quadratic)
    return np.array([model.curvature(axis) for axis in np.eye(len(model.point))])


def _product_error(at: RunPosition) -> float:
    product = finished(product_view(at.current, at.scene.methods[at.index]))
    return float(product.error) if product else np.nan


def _scatter(at: RunPosition) -> float:
    late = at.run.points[len(at.run.points) // 2 :]
    return norm(late.std(axis=0))


def _radius(at: RunPosition) -> float:
    late = at.run.points[len(at.run.points) // 2 :]
    return float(np.linalg.norm(late - late.mean(axis=0), axis=1).max())


def _multiplier(at: RunPosition) -> Array:
    if not isinstance(verdict := at.run.verdict, ConstrainedVerdict):
        raise LookupError("constraints")
    return np.array(verdict.multipliers[int(at.name or 0)], dtype=float)


def _violation(at: RunPosition) -> float:
    """Negative where the point is strictly inside."""
    if not (constraints := at.scene.objective.constraints):
        raise LookupError("constraints")
    c = constraints.value(at.run.points[at.row])
    return float(np.where(constraints.equality, abs(c), c).max())


def _changed_condition(at: RunPosition) -> float:
    if not (changed := at.current.whole.minimised) or at.current.following is None:
        raise LookupError("minimised")
    return float(np.linalg.cond(changed.hessian(at.current.following)))


Found: TypeAlias = float | Array | str
MEASURES: dict[str, Callable[[RunPosition], Found]] = {
    "verdict": lambda at: at.run.verdict.kind,
    "steps": lambda at: range(len(at.run.values))[at.row],
    "point": lambda at: at.run.points[at.row],
    "gradient": lambda at: at.current.g,
    "value": lambda at: at.run.values[at.row],
    "maximum": lambda at: -at.run.values[at.row],
    "ratio": lambda at: at.run.values[at.row] / at.run.values[at.row - 1],
    "cost": lambda at: in_gradients(at.run.cost, len(at.run.final))[at.row],
    "gradients": lambda at: at.run.cost.gradients[at.row],
    "hessians": lambda at: at.run.cost.hessians[at.row],
    "rises": lambda at: int((np.diff(at.run.values) > 0).sum()),
    "rejections": lambda at: int((np.diff(at.run.points, axis=0) == 0).all(axis=1).sum()),
    "least": lambda at: at.run.points[:, at.scene.objective.variables.index(at.name)].min(),
    "coordinate": lambda at: at.run.points[at.row, at.scene.objective.variables.index(at.name)],
    "distance": lambda at: norm(at.run.points[at.row]),
    "zeros": lambda at: int((at.run.points[at.row] == 0).sum()),
    "multiplier": _multiplier,
    "violation": _violation,
    "changed_condition": _changed_condition,
    "scatter": _scatter,
    "radius": _radius,
    "eigenvalues": lambda at: np.linalg.eigvalsh(_hessian(at)),
    "curvature": lambda at: np.linalg.eigvalsh(_hessian(at))[-1],
    "condition": lambda at: np.linalg.cond(_hessian(at)),
    "angle": lambda at: _angle(at, np.eye(len(at.current.p))),
    "stretched_angle": lambda at: _angle(at, _hessian(at)),
    "corner": lambda at: at.mark(Trail).points[1],
    "move": lambda at: str(at.mark(Arrow).label),
    "number": _number,
    "model": _model,
    "model_eigenvalues": lambda at: np.linalg.eigvalsh(_model(at)),
    "product_error": _product_error,
}
