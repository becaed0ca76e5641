"""What the methods share whose every row is a whole minimisation of a changed function."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from thalweg.core.errors import Stuck
from thalweg.core.marks import Readout, Trail
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.methods.constrained.base import explain_newton
from thalweg.numerics.constrained.changed import Penalised
from thalweg.numerics.constrained.descent import Move, descend, ran_away, until_settled
from thalweg.numerics.constrained.merit import gradient_at
from thalweg.numerics.constrained.subset import constraints_of
from thalweg.numerics.constrained.units import units_at

Rule = Callable[[], list[Equation]]

# Newton's method crawls along a curved edge whose term is this much stiffer than any that it has minimised before.
LEAP = 100.0
# Times f's own stiffness. Beyond this a weight would hide f in rounding, and move the point by next to nothing.
STIFFEST = 1e12
# Rows with every weight at that limit, after which more of them will not help.
STIFFEST_ROWS = 12


def stage(summary: Text, changed: Objective, mu: float, p: Vector, moves: list[Move], rule: Rule, idle: bool) -> Step:
    """The row that ends these moves. `rule` gives the lines between μ and the new point."""
    point = moves[-1].point if moves else p

    def explain() -> Explanation:
        weight = Equation.given(r"\mu", mu)
        end = Equation.given("p_+", point, r"\operatorname{argmin} \, \Phi")
        trail = [Trail([p, *(move.point for move in moves)])] if moves else []
        inner = [partial(_explain_inner, changed, moves, index) for index in range(len(moves))]
        return Explanation(summary, [*trail, Readout(weight.result)], [weight, *rule(), end], inner, changed)

    return Step(point, explain, idle, len(moves), passing=True, columns={"weight": mu})


def _explain_inner(changed: Objective, moves: list[Move], index: int) -> Explanation:
    summary = Text("Newton step {number} of {count} towards the minimum of Φ.", number=index + 1, count=len(moves))
    return explain_newton(summary, moves[index], changed)


def endless(changed: Objective, mu: float, moves: list[Move]) -> Iterator[Step]:
    """Where there is no minimum to make a row of, each of Newton's steps is one."""
    summary = Text("Φ has no minimum within reach, so this is one of Newton's steps down it.")
    for move in moves:
        yield Step(move.point, partial(explain_newton, summary, move, changed), columns={"weight": mu})
    raise Stuck(Text("it found no minimum of the changed function"))


def definition(formula: str, changed: Objective, p: Vector) -> list[Equation]:
    """Φ in symbols, with its value where the row begins."""
    return [Equation.given(r"\Phi(p)", changed.value(p), formula)]


class Penalties:
    """Minimises one penalised function after another."""

    def __init__(self, f: Objective, p: Vector) -> None:
        self.f, self.constraints = f, constraints_of(f)
        self.lengths, self._sizes, self._height = units_at(self.constraints, p, f.gradient(p), f.hessian(p))
        self._eased = LEAP * self._height / self._sizes**2
        self._stiffest_rows = 0

    def minimise(self, p: Vector, mu: float, multipliers: Vector | float = 0.0) -> tuple[Penalised, list[Move]]:
        """The function, and Newton's steps on it. A very large μ is approached through smaller ones."""
        self._height = max(self._height, norm(gradient_at(self.f, p) * self.lengths))
        # A curved constraint may be far less steep here than it was at the start.
        slopes = np.abs(self.constraints.jacobian(p)).dot(self.lengths)
        self._natural = self._height / np.fmax(np.fmin(slopes, self._sizes), 1e-3 * self._sizes) ** 2
        weights, moves = np.minimum(mu, STIFFEST * self._natural), list[Move]()
        while True:
            eased = np.minimum(weights, LEAP * self._eased)
            self._eased = np.maximum(self._eased, eased)
            changed = Penalised(self.f, self.constraints, eased, multipliers)
            more = until_settled(descend(changed, moves[-1].point if moves else p, self.lengths), self.lengths)
            if (eased == weights).all():
                return changed, moves + more
            moves += [] if ran_away(more, self.lengths) else more

    def _too_weak(self, moves: list[Move]) -> bool:
        """Whether moves that ran away did so outside the feasible set, where a larger μ may yet hold them."""
        p = moves[-1].point
        excess = np.abs(self.constraints.violation(self.constraints.value(p)))
        return not (excess <= 1e-6 * np.abs(self.constraints.jacobian(p)).dot(np.abs(p))).all()

    def rows(
        self, summary: Text, changed: Penalised, mu: float, p: Vector, moves: list[Move], rule: Rule, grows: bool
    ) -> Iterator[Step]:
        """The one row that ends the moves, unless they ran away."""
        if ran_away(moves, self.lengths):
            if not (grows and self._too_weak(moves) and (changed.weights < 1e9 * self._natural).any()):
                yield from endless(changed, mu, moves)
            explanation = Explanation(
                Text("With this μ, Φ has no minimum within reach. Stay here and raise μ."),
                rule=[Equation.given("p_+", p, "p")],
                minimised=changed,
            )
            yield Step(p, lambda: explanation, idle=True, passing=True, columns={"weight": mu})
            return
        v = self.constraints.violation(self.constraints.value(moves[-1].point if moves else p))
        stiffness = changed.weights / self._natural
        # A weight that is still too small to move the point is no stall.
        yield stage(summary, changed, mu, p, moves, rule, grows and bool(v[stiffness < STIFFEST / 2].any()))
        self._stiffest_rows += bool((changed.weights < mu).all())
        if ((stiffness > 1e9) & (np.abs(v) > 1e-3 * self._sizes)).any():
            raise Stuck(Text("a larger μ brings it no closer to meeting the constraints"))
        if len(v) and self._stiffest_rows >= STIFFEST_ROWS:
            raise Stuck(Text("a larger μ would hide f in rounding"))
