from collections.abc import Iterator
from typing import Literal

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.vector import Vector, norm
from thalweg.methods.base.cg_model import CGModel, InnerCGFamily, inner_limits
from thalweg.methods.base.local_model import hessian_at
from thalweg.methods.base.safeguards import SAFEGUARDS


class NewtonCG(InnerCGFamily):
    """Newton's method, with conjugate gradients on the model in place of the solve.

        s ≈ −H⁻¹g by inner CG, with H frozen
        p ← p + s

    Nocedal and Wright, "Numerical Optimization", algorithm 7.1. It still forms the matrix H.
    Where inner CG finds no bottom at all, the line search follows −g. If that would crawl (‖g‖ is below
    1% of 1 + ‖p‖, and the step would change it by under 5%), it is first stretched to a tenth of 1 + ‖p‖.
    """

    title = "Newton-CG"
    rank = 50
    needs_matrix = True

    method: Literal["newton_cg"] = "newton_cg"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        safeguard, first_slope = SAFEGUARDS[self.safeguard](f), None
        while True:
            g, H = f.gradient(p), hessian_at(f, p)
            model = CGModel(p, g, H.dot, inner_limits(f, g, first_slope, self.inner_steps))
            first_slope = first_slope or norm(g)
            p = yield from safeguard.move(model, safeguard.solve(model))
