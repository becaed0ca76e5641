"""What a fact can ask about a run."""

from collections.abc import Callable
from dataclasses import dataclass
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


@lru_cache(maxsize=16)
def _whole_run(links: tuple[str, ...], index: int) -> Run:
    return drive(scene_of(*links), index).finish()


@dataclass(frozen=True)
class Probe:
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
        return CurrentStep.of(self.scene.objective, plane_of(self.scene, None), (-1, 1, -1, 1), driver, row, self.inner)

    def mark(self, kind: type[M]) -> M:
        for mark in self.current.marks(kind):
            return mark
        raise LookupError(kind.__name__)


def _angle(probe: Probe, metric: Array) -> float:
    a, b = np.diff(turn_of(probe.current) or [], axis=0)
    return float(np.degrees(np.arccos(a @ metric @ b / np.sqrt((a @ metric @ a) * (b @ metric @ b)))))


def _hessian(probe: Probe) -> Array:
    return probe.scene.objective.hessian(probe.current.p)


def _number(probe: Probe) -> Array:
    shown = probe.current.shown
    named = {each.name: each.term.value for each in shown.rule}
    named |= {each.term.symbols.latex: each.term.value for each in probe.current.marks(Readout)}
    return np.asarray(named[probe.name])


def _model(probe: Probe) -> Array:
    model = probe.mark(Quadratic)
    return np.array([model.curvature(axis) for axis in np.eye(len(model.point))])


def _product_error(probe: Probe) -> float:
    product = finished(product_view(probe.current))
    return float(product.error) if product else np.nan


def _scatter(probe: Probe) -> float:
    late = probe.run.points[len(probe.run.points) // 2 :]
    return norm(late.std(axis=0))


Found: TypeAlias = float | Array | str
MEASURES: dict[str, Callable[[Probe], Found]] = {
    "verdict": lambda probe: probe.run.verdict.kind,
    "steps": lambda probe: len(probe.run.values) - 1,
    "point": lambda probe: probe.run.points[probe.row],
    "value": lambda probe: probe.run.values[probe.row],
    "ratio": lambda probe: probe.run.values[probe.row] / probe.run.values[probe.row - 1],
    "cost": lambda probe: in_gradients(probe.run.cost, len(probe.run.final))[probe.row],
    "gradients": lambda probe: probe.run.cost.gradients[probe.row],
    "hessians": lambda probe: probe.run.cost.hessians[probe.row],
    "rises": lambda probe: int((np.diff(probe.run.values) > 0).sum()),
    "rejections": lambda probe: int((np.diff(probe.run.points, axis=0) == 0).all(axis=1).sum()),
    "least": lambda probe: probe.run.points[:, probe.scene.objective.variables.index(probe.name)].min(),
    "scatter": _scatter,
    "eigenvalues": lambda probe: np.linalg.eigvalsh(_hessian(probe)),
    "curvature": lambda probe: np.linalg.eigvalsh(_hessian(probe))[-1],
    "condition": lambda probe: np.linalg.cond(_hessian(probe)),
    "angle": lambda probe: _angle(probe, np.eye(len(probe.current.p))),
    "stretched_angle": lambda probe: _angle(probe, _hessian(probe)),
    "corner": lambda probe: probe.mark(Trail).points[1],
    "move": lambda probe: str(probe.mark(Arrow).label),
    "number": _number,
    "model": _model,
    "product_error": _product_error,
}
