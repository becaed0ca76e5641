from typing import Literal

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector
from thalweg.methods.base.cg_model import CGModel, InnerCGFamily, inner_limits
from thalweg.methods.base.newton_family import LocalModel, hessian_at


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

    def model(self, f: Objective, p: Vector, first_slope: float | None) -> LocalModel:
        g = f.gradient(p)
        return CGModel(p, g, hessian_at(f, p).dot, inner_limits(f, g, first_slope, self.inner_steps))
