from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from thalweg.core.marks import Arrow, Mark, Quadratic, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, dot, finite, norm
from thalweg.methods.base import groups
from thalweg.methods.base.cg_model import CGModel, Truncation
from thalweg.methods.base.quadratic_model import Solution
from thalweg.methods.base.region import RegionMethod, ShrinkingGuard, explain_region
from thalweg.methods.base.trust_solvers import by_dogleg, exactly
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.gain_ratio import actual_fall, gain_ratio

# Nocedal and Wright's η, which they allow anywhere in (0, 10⁻³), and their r.
LEAST_GAIN_RATIO = 1e-4
LEAST_COSINE = 1e-8


class SR1(RegionMethod):
    """Learn the curvature by corrections of rank one, which may curve down, and trust it only within a radius Δ.

        s = the lowest point of the model gᵀs + ½sᵀBs with ‖s‖ ≤ Δ
        ρ = the actual fall of f over the predicted fall
        p ← p + s if ρ > 10⁻⁴
        Δ ← Δ/2 if ρ < 0.1, or 2Δ if ρ > ¾ and ‖s‖ > 0.8Δ
        B ← B + vvᵀ / vᵀs, with v = y − Bs and y the change in g along s

    Nocedal and Wright, algorithm 6.2. B starts as the identity, and learns from a rejected trial too. The update is
    skipped unless |vᵀs| > 10⁻⁸‖s‖‖v‖, and where it has no value.
    """

    title = "SR1"
    group = groups.QUASI_NEWTON
    rank = 155
    needs_matrix = True

    method: Literal["sr1"] = "sr1"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        B: Matrix = np.eye(len(p))
        radius, truncation, guard = self.radius, Truncation(f), ShrinkingGuard()
        value, g = f.value_and_gradient(p)
        while True:
            solution = self._lowest_within(f, p, g, B, radius, truncation)
            s = solution.s
            trial = guard.trial(p, s)
            new_value, new_g = f.value_and_gradient(trial)
            fall = actual_fall(f, value, g, s, trial)
            rho = gain_ratio(fall, solution.predicted)
            rejected = rho <= LEAST_GAIN_RATIO
            growth = 1 / 2 if rho < 0.1 else 2 if rho > 3 / 4 and norm(s) > 0.8 * radius else 1
            learnt = updated(B, s, new_g - g)
            tried = partial(explain_region, p, solution, radius, fall, growth, rejected)
            explain = partial(self._explain, tried, p, g, B, s, new_g - g, learnt, rejected)
            columns = {"radius": radius, "rho": rho}
            yield Step(p if rejected else trial, explain, rejected, solution.inner_steps, columns=columns)
            if not rejected:
                p, value, g = trial, new_value, new_g
            B, radius = learnt, min(max(growth * radius, 1e-300), 1e300)

    def _lowest_within(
        self, f: Objective, p: Vector, g: Vector, B: Matrix, radius: float, truncation: Truncation
    ) -> Solution:
        if self.solver == "steihaug":
            return CGModel(f, p, g, B.dot, inner_cg, truncation).within(radius)
        return by_dogleg(p, g, B, radius, "B") if self.solver == "dogleg" else exactly(g, B, f.epsilon, radius, "B")

    def _explain(
        self,
        tried: partial[Explanation],
        p: Vector,
        g: Vector,
        B: Matrix,
        s: Vector,
        y: Vector,
        learnt: Matrix,
        rejected: bool,
    ) -> Explanation:
        trial = tried()
        # Inner CG's legs call their matrix H.
        estimate = Equation.given("H", B, "B") if self.solver == "steihaug" else Equation.given("B", B)
        update = partial(_explain_update, p, g, B, s, y, learnt, rejected)
        marks = [Quadratic(p, g, B.dot, Text("estimated model")), *trial.marks]
        return replace(trial, marks=marks, rule=[estimate, *trial.rule], inner=[*trial.inner, update])


def updated(B: Matrix, s: Vector, y: Vector) -> Matrix:
    """The one symmetric change of rank one after which Bs = y, or B itself where that is skipped."""
    v = y - B @ s
    if not abs(dot(v, s)) > LEAST_COSINE * norm(s) * norm(v):
        return B
    # Dividing first keeps vvᵀ from overflowing, and the root keeps the change exactly symmetric.
    u = v / np.sqrt(abs(dot(v, s)))
    learnt: Matrix = B + np.sign(dot(v, s)) * np.outer(u, u)
    return learnt if finite(learnt) else B


def _explain_update(
    p: Vector, g: Vector, B: Matrix, s: Vector, y: Vector, learnt: Matrix, rejected: bool
) -> Explanation:
    estimate, step = Term.of("B", B), Term.of("s", s)
    change = Equation.given("y", y, "g(p + s) - g")
    miss = Equation("v", change.result - estimate * step)
    v, (point, gradient) = miss.result, (p, g) if rejected else (p + s, g + y)
    marks: list[Mark] = [Quadratic(point, gradient, learnt.dot, Text("updated model"))]
    marks.append(Arrow(p, p + s, "s", "aside" if rejected else "step"))
    if learnt is B:
        summary = Text("vᵀs is too small to divide by, or has no value, so the estimate stays as it was.")
        return Explanation(summary, [*marks, Readout(v.dot(step))], [change, miss])
    update = Equation("B_+", estimate + v.outer(v) / v.dot(step))
    summary = Text("Correct the estimate, so that it explains how the gradient changed along this step.")
    return Explanation(summary, [*marks, Readout(update.result)], [change, miss, update])
