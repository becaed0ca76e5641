"""One step of one run, as every panel needs it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from thalweg.core.marks import Mark
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.geometry.conics import Conic
from thalweg.runs.checkpoints import Reached
from thalweg.scene.plane import Plane
from thalweg.scene.view import Window
from thalweg.verdicts.verdict import Verdict

M = TypeVar("M", bound=Mark)


@dataclass(frozen=True)
class CurrentStep:
    """A run on `row` at p, about to go to `following`. On a run's last row that is None."""

    f: Objective
    plane: Plane
    window: Window
    row: int
    previous: Vector | None
    p: Vector
    following: Vector | None
    whole: Explanation
    # Which part of the step is shown, counted from 1, or 0 for all of it.
    inner: int
    # Only a run's last row has one.
    verdict: Verdict | None = None

    @classmethod
    def of(cls, f: Objective, plane: Plane, window: Window, run: Reached, row: int, inner: int) -> "CurrentStep":
        """From the run as it stood at the row after `row`, or at its end."""
        points = list(run.recent)
        if run.row_count > row + 1 or run.verdict is None:
            following, explain = points.pop(), run.last_step.explain
            whole = explain() if explain else Explanation(Text(""))
            if run.row_count <= row + 1:
                row = run.row_count - 2
                note = Text(
                    "This is step {row}, the last before it that was kept. {summary}", row=row, summary=whole.summary
                )
                whole = replace(whole, summary=note)
        else:
            row, following = run.row_count - 1, None
            whole = Explanation(Text("{verdict}", verdict=run.verdict.message if run.verdict else ""))
        previous = points[-2] if row > 0 else None
        inner, verdict = min(inner, len(whole.inner)), run.verdict if following is None else None
        return cls(f, plane, window, row, previous, points[-1], following, whole, inner, verdict)

    @cached_property
    def shown(self) -> Explanation:
        return self.whole.inner[self.inner - 1]() if self.inner else self.whole

    @cached_property
    def value(self) -> float:
        return self.f.value(self.p)

    @cached_property
    def g(self) -> Vector:
        return self.f.gradient(self.p)

    @cached_property
    def model(self) -> Conic | None:
        """The true quadratic model, whether or not the method knows it."""
        return Conic.on(self.plane, self.p, self.g, self.multiply)

    def multiply(self, d: Vector) -> Vector:
        return self.f.product(self.p, d)

    @property
    def span(self) -> float:
        """The shorter side of the window."""
        left, right, bottom, top = self.window
        return right - left if len(self.p) == 1 else min(right - left, top - bottom)

    @property
    def reach(self) -> float:
        """A distance from p that is well outside the window."""
        left, right, bottom, top = self.window
        away = self.plane.project(self.p) - [(left + right) / 2, (bottom + top) / 2]
        return norm(away) + 2 * max(right - left, top - bottom)

    def marks(self, kind: type[M]) -> Iterator[M]:
        return (mark for mark in self.shown.marks if isinstance(mark, kind))
