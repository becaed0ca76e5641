from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from thalweg.core.constraints import Constraints
from thalweg.core.errors import Stuck
from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector
from thalweg.methods.constrained.base import ConstrainedMethod, explain_newton
from thalweg.methods.constrained.penalty import Weight
from thalweg.methods.constrained.sqp import guarded
from thalweg.methods.constrained.stages import LEAP, definition, endless, stage
from thalweg.numerics.constrained.changed import LogBarrier, violation_of
from thalweg.numerics.constrained.descent import Move, descend, ran_away, until_settled
from thalweg.numerics.constrained.subset import Subset, constraints_of
from thalweg.numerics.constrained.units import Units, units_at

FORMULA = r"f - \mu \sum_i \log(-c_i)"
# Shares of a constraint's size, which phase one tries in turn to get inside by.
MARGINS = (1e-1, 1e-3, 1e-5, 1e-7, 1e-9, 1e-11)
# As a share of f's change over the problem's lengths. A smaller μ would put the point within rounding of an edge.
FAINTEST = 1e-30


class Barrier(ConstrainedMethod):
    """Keep off the edges with a wall of logarithms, minimise, and lower the wall.

        p ← argmin Φ on the equalities,  with Φ = f − μΣlog(−cᵢ)
        μ ← shrink · μ

    Nocedal and Wright, section 19.6. The rows lie on the central path, and −μ/cᵢ tends to the multiplier. Each is a
    whole minimisation by Newton's method. From a start that is not strictly inside, the first begins by finding one.
    """

    title = "Log barrier"
    rank = 240

    method: Literal["barrier"] = "barrier"
    weight: Weight = 1
    shrink: float = Field(
        0.2, ge=1e-6, lt=1, description="The factor by which μ shrinks.", json_schema_extra=slider(0.01, 0.9)
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        constraints, mu = constraints_of(f), self.weight
        units = units_at(constraints, p, f.gradient(p), f.hessian(p))
        path = _CentralPath(f, constraints, units)
        moves = yield from path.phase_one(p)
        summary = Text("Minimise Φ, which is f plus a wall along the edges.")
        while True:
            changed, more = path.minimise(moves[-1].point if moves else p, mu)
            if ran_away(more, units.lengths):
                yield from endless(changed, mu, moves + more)
            words = Text("First find a point strictly inside. {step}", step=summary) if moves else summary
            # A wall so high that it hides f is no stall.
            idle = mu > 1e-6 * units.height and len(changed.terms) > 0
            yield (step := stage(words, changed, mu, p, moves + more, partial(definition, FORMULA, changed, p), idle))
            p, mu, moves = step.point, mu * self.shrink, []


class _CentralPath:
    def __init__(self, f: Objective, constraints: Constraints, units: Units) -> None:
        self.f, self.constraints, self.units = f, constraints, units
        self.walls = Subset(constraints, ~constraints.equality) if constraints.equality.any() else constraints
        self._last: LogBarrier | None = None

    def phase_one(self, p: Vector) -> Generator[Step, None, list[Move]]:
        """Moves to a point strictly inside. If there is none, they are the run's last rows."""
        moves: list[Move] = []
        for margin in MARGINS:
            if self._is_inside(p, 1e-9):
                return moves
            violation = violation_of(self.f, self.constraints, p, self.units.sizes, margin)
            for move in until_settled(descend(violation, p, self.units.lengths), self.units.lengths):
                moves.append(move)
                if self._is_inside(p := move.point, margin / 2):
                    return moves
        if self._is_inside(p, 0):
            return moves
        summary = Text("Look for a point strictly inside, by lessening the squared violation.")
        yield from (Step(move.point, partial(explain_newton, summary, move)) for move in moves)
        raise Stuck(Text("it found no point strictly inside the inequalities, where a barrier must start"))

    def minimise(self, p: Vector, mu: float) -> tuple[LogBarrier, list[Move]]:
        """The function, and Newton's steps on it. A very small μ is approached through larger ones."""
        mu, moves = max(mu, FAINTEST * self.units.height), list[Move]()
        while True:
            last = self._last
            eased = max(mu, (last.weight if last else self.units.height) / LEAP)
            self._last = changed = LogBarrier(self.f, self.walls, eased)
            # With the last wall's curvature the first step follows the path. With its own it would cross the edge.
            more = until_settled(self._moves(changed, p, last.hessian(p) if last else None), self.units.lengths)
            if eased == mu or ran_away(more, self.units.lengths):
                return changed, moves + more
            moves, p = moves + more, more[-1].point if more else p

    def _moves(self, changed: LogBarrier, p: Vector, H: Matrix | None) -> Iterator[Move]:
        lengths, sizes, height = self.units
        if not (equality := self.constraints.equality).any():
            yield from descend(changed, p, lengths, H)
            return
        with suppress(Stuck):
            # In the problem's own lengths, the wall at a bound would round away f's curvature along the others.
            lengths = np.fmin(lengths, 1e3 * np.sqrt(height / np.abs(changed.hessian(p).diagonal())))
            units = Units(lengths, sizes[equality], height)
            yield from (move for move, _ in guarded(changed, Subset(self.constraints, equality), p, units, H))

    def _is_inside(self, p: Vector, margin: float) -> bool:
        return bool((self.walls.value(p) < -margin * self.units.sizes[~self.constraints.equality]).all())
