from collections.abc import Iterator
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.vector import Multiply, Vector
from thalweg.methods.base import groups
from thalweg.methods.base.cg_model import CGModel, InnerCGMethod, Truncation
from thalweg.methods.base.quadratic_model import hessian_at
from thalweg.methods.base.safeguards import SAFEGUARDS
from thalweg.numerics.preconditioner import jacobi, preconditioned
from thalweg.numerics.truncation import Leg


def inner_cg(multiply: Multiply, g: Vector, M: Vector | None = None, start: Vector | None = None) -> Iterator[Leg]:
    """CG on the model gᵀs + ½sᵀHs, whose gradient at s is r. It meets H only in products. z is M⁻¹r."""
    s: Vector
    s, r = (np.zeros(len(g)), g) if start is None else (start, g + multiply(start))
    d = -preconditioned(r, M)
    while True:
        Hd = multiply(d)
        curvature = d.dot(Hd)
        alpha = -d.dot(r) / curvature
        new_s, new_r = s + alpha * d, r + alpha * Hd
        yield Leg(s, r, d, Hd, float(curvature), new_s, new_r)
        s, r, z = new_s, new_r, preconditioned(new_r, M)
        d = z.dot(Hd) / curvature * d - z


class NewtonCG(InnerCGMethod):
    """Newton's method, with conjugate gradients on the model in place of the solve.

        s ≈ −H⁻¹g by inner CG, with H frozen
        p ← p + s

    Hestenes and Stiefel (1952); Nocedal and Wright, "Numerical Optimization", algorithm 7.1. It still forms the
    matrix H. Where inner CG finds no bottom at all, the line search follows −g. If that would crawl (‖g‖ is below
    1% of 1 + ‖p‖, and the step would change it by under 5%), it is first stretched to a tenth of 1 + ‖p‖.
    """

    title = "Newton-CG"
    group = groups.SECOND_ORDER
    rank = 50
    uses_model = aims_at_conjugacy = True
    needs_matrix = True

    method: Literal["newton_cg"] = "newton_cg"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        safeguard, truncation = SAFEGUARDS[self.safeguard](f, self.constants), Truncation(f, self.inner_steps)
        while True:
            g, H = f.gradient(p), hessian_at(f, p)
            M = jacobi(H.diagonal()) if self.preconditioner == "diagonal" else None
            model = CGModel(f, p, g, H.dot, inner_cg, truncation, M=M)
            s = safeguard.solve(model)  # The legs of inner_cg, until the truncation stops them.
            p = yield from safeguard.move(model, s)  # To p + s, if the safeguard allows.
