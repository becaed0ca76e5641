"""The quadratic model that inner CG minimises, as each safeguard needs it minimised."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from thalweg.core import limits
from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import Multiply, Vector, dot, norm, tolerance
from thalweg.core.work_budget import step_evaluations
from thalweg.methods.base.cg_explanation import DRAWN_LEGS, ExplainDifference, InnerPath
from thalweg.methods.base.preconditioning import PreconditionerName
from thalweg.methods.base.quadratic_model import HessianModel, Solution, predicted_fall, shifted
from thalweg.methods.base.search_options import SafeguardedMethod
from thalweg.numerics.lanczos import largest_curvature
from thalweg.numerics.truncation import Descent, InnerSolver, Leg, truncated

# Up to here inner CG takes all n steps, so that a lecture sees every direction.
SMALL = 10
# A warm start carries the last solve on, so none need get further than this share of ‖g‖.
WARM_TOLERANCE = 0.25
# A step of −g crawls if it is below this share of 1 + ‖p‖, and changes g by less than this share.
SHORT_STEP = 0.01
SLOW_GROWTH = 0.05
STRETCHED_STEP = 0.1


class InnerCGMethod(SafeguardedMethod):
    inner_steps: int | None = Field(
        None,
        ge=1,
        le=limits.INNER_STEPS,
        description="CG steps on each model. Left empty it is n, or above 10 dimensions as many as pay. "
        "A very large problem may get fewer than it asks for.",
        json_schema_extra=slider(1, 10),
    )
    preconditioner: PreconditionerName = "none"


class Truncation:
    """How far inner CG goes on each model of one run."""

    def __init__(self, f: Objective, steps: int | None = None, warm: bool = False) -> None:
        n, affordable = len(f.variables), step_evaluations(f)
        self._inexact, self._warm = steps is None and n > SMALL, warm
        # Rounding can make CG need over n steps.
        self.steps = min(steps or (10 * n if self._inexact else n), affordable)
        self._solved, self._first_gradient_norm = tolerance(1e-12, f.epsilon), 0.0

    def tolerance(self, g: Vector) -> float:
        """The share of ‖g‖ at which the residual is small enough."""
        if not self._inexact:
            return self._solved
        if self._warm:
            return WARM_TOLERANCE
        # Nocedal and Wright's forcing term, made free of f's scale.
        first = self._first_gradient_norm = self._first_gradient_norm or norm(g)
        return min(0.5, math.sqrt(norm(g) / first)) if first else 0.5


class CGModel(HessianModel):
    """`explain_difference` is given where `multiply` only estimates Hd. M is the preconditioner.

    `letter` names the matrix. `warm_solver` starts from a guess, and is tried first.
    """

    def __init__(
        self,
        f: Objective,
        p: Vector,
        g: Vector,
        multiply: Multiply,
        solver: InnerSolver,
        truncation: Truncation,
        explain_difference: ExplainDifference | None = None,
        M: Vector | None = None,
        letter: str = "H",
        warm_solver: InnerSolver | None = None,
    ) -> None:
        super().__init__(f, p, g)
        self._M, self._letter, self._warm_solver = M, letter, warm_solver
        self._multiply, self._solver, self._explain_difference = multiply, solver, explain_difference
        self._steps, self._tolerance = truncation.steps, truncation.tolerance(g)

    def largest_curvature(self) -> float:
        return largest_curvature(self._multiply, len(self.g), self.f.epsilon)

    def stationary(self) -> Solution:
        descent = _defined(self._descend(self._steps, climb=True))
        if descent.count == 0:
            raise Stuck(Text("the model has no curvature along the gradient"))
        return Solution(descent.s, lambda: self._path(descent, climb=True).explain(), descent.count)

    def descending(self) -> Solution:
        descent = self._descend(self._steps)
        # Inexact products can spoil a step that exact ones would have made descend.
        if -math.inf < dot(self.g, descent.s) < 0:
            return Solution(descent.s, lambda: self._path(descent).explain(), descent.count)
        stretch = self._stretch(descent)
        return Solution(-stretch * self.g, lambda: self._path(descent).explain_fallback(stretch))

    def damped(self, damping: float) -> Solution | None:
        descent = _defined(self._descend(self._steps, damping))
        if descent.curvature <= 0:
            return None
        # r − g = (H + λI)s, so sᵀHs needs no further product.
        s = descent.s
        predicted = predicted_fall(self.g, s, dot(s, descent.r - self.g) - damping * dot(s, s))
        return Solution(s, lambda: self._path(descent, damping).explain(), descent.count, predicted, damping)

    def within(self, radius: float) -> Solution:
        """Steihaug's step in a ball."""
        descent = _defined(self._descend(self._steps, radius=radius))
        return Solution(
            descent.s,
            lambda: self._path(descent, radius=radius).explain(),
            descent.count + descent.at_boundary,
            predicted_fall(self.g, descent.s, dot(descent.s, descent.r - self.g)),
            at_boundary=descent.at_boundary,
        )

    def _descend(self, steps: int, damping: float = 0.0, **rules: Any) -> Descent:
        multiply, M = shifted(self._multiply, damping), self._scales(damping)
        if self._warm_solver:
            descent = truncated(self._warm_solver, multiply, self.g, steps, self._tolerance, M=M, **rules)
            # A poor guess can leave the model above where it is at p: q(s) = ½sᵀ(g + r).
            if "record" in rules or (descent.count == descent.tried > 0 and dot(descent.s, self.g + descent.r) < 0):
                return descent
            self._warm_solver = None
        return truncated(self._solver, multiply, self.g, steps, self._tolerance, M=M, **rules)

    def _scales(self, damping: float) -> Vector | None:
        return None if self._M is None else self._M + damping

    def _stretch(self, descent: Descent) -> float:
        """The multiple of −g to fall back on. Its length depends on f's scale, and backtracking can only shorten it."""
        gradient_norm, size = norm(self.g), 1 + norm(self.p)
        if not 1e-300 < gradient_norm / size < SHORT_STEP:
            return 1.0
        # Beside a maximum −g is short too, but there each step is a good deal longer than the last.
        return 1.0 if descent.bend < -SLOW_GROWTH else STRETCHED_STEP * size / gradient_norm

    def _path(self, descent: Descent, damping: float = 0.0, **rules: Any) -> InnerPath:
        """The first legs are walked again when asked for, so that a run holds none of their vectors."""
        legs: list[Leg] = []
        with np.errstate(all="ignore"):
            self._descend(min(self._steps, DRAWN_LEGS), damping, record=legs, **rules)
        M = self._scales(damping)
        return InnerPath(self, self._multiply, self._explain_difference, descent, legs, damping, M, self._letter)


def _defined(descent: Descent) -> Descent:
    if math.isnan(descent.curvature):
        raise NoDerivative(Text("the product Hd has no value"))
    return descent
