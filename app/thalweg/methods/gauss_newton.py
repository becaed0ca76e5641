from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from thalweg.core.errors import NoDerivative
from thalweg.core.marks import Quadratic
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation
from thalweg.core.term import ATOM, PRODUCT, Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, dot, finite
from thalweg.methods.base.newton_family import SAFEGUARD, LocalModel, NewtonFamily, Safeguard, Solution


class GaussNewton(NewtonFamily):
    """Pretend that the residuals r are linear in p, and solve that least-squares problem.

        s minimises ‖r + Js‖² + λ‖s‖²
        p ← p + s

    This is Newton's method with JᵀJ for H, so it needs no second derivatives and never sees a saddle.
    With damping it is the method of Levenberg (1944) and Marquardt (1963); otherwise λ is 0. Nocedal and
    Wright, "Numerical Optimization", section 10.3. Other losses than the squared one reweight the rows.
    """

    title = "Gauss-Newton"
    rank = 180
    fits_only = True

    method: Literal["gauss_newton"] = "gauss_newton"
    safeguard: Safeguard = Field("damping", description=SAFEGUARD)

    def model(self, f: Objective, p: Vector, first_slope: float | None) -> LocalModel:
        r, J = f.residuals(p)
        if not (finite(r) and finite(J)):
            raise NoDerivative(Text("the Jacobian has no value"))
        return LeastSquaresModel(p, r, J)


class LeastSquaresModel(LocalModel):
    """½‖r + Js‖². It never solves with JᵀJ, which would square the condition number."""

    def __init__(self, p: Vector, r: Vector, J: Matrix) -> None:
        super().__init__(p, r @ J)
        # A rotation leaves n rows that pose the same problem, so each λ that is tried costs little.
        triangle = _triangle(np.concatenate([J.T, r[None]]).T)[: len(p)]
        self._J: Matrix = triangle[:, :-1]
        self._r: Vector = triangle[:, -1]

    def multiply(self, d: Vector) -> Vector:
        return self._J.T @ (self._J @ d)

    def largest_curvature(self) -> float:
        return float(np.linalg.svd(self._J, compute_uv=False)[0] ** 2)

    def stationary(self) -> Solution:
        # Columns are scaled alike first, or a parameter in small units would pass for one that has no effect.
        scales = np.abs(self._J).max(axis=0)
        scales[scales == 0] = 1
        s = np.linalg.lstsq(self._J / scales, -self._r)[0] / scales
        return Solution(s, partial(self._explain, s))

    def descending(self) -> Solution:
        return self.stationary()

    def damped(self, damping: float) -> tuple[Solution, float] | None:
        """(JᵀJ + λI)s = −Jᵀr, as the pair of equations √λ·u + Js = −r and Jᵀu − √λ·s = 0."""
        (m, n), root = self._J.shape, damping**0.5
        K = np.diag([root] * m + [-root] * n)
        K[:m, m:], K[m:, :m] = self._J, self._J.T
        try:
            s = np.linalg.solve(K, np.concatenate([-self._r, np.zeros(n)]))[m:]
        except np.linalg.LinAlgError:
            return None  # J's columns are dependent, and λ is lost in rounding.
        change = self._J @ s
        return Solution(s, partial(self._explain, s, damping)), dot(change, change)

    def _explain(self, s: Vector, damping: float | None = None) -> Explanation:
        gradient = Equation.given("g", self.g, r"J^{\top} r")
        curvature = Equation.given("B", self._J.T @ self._J, r"J^{\top} J")
        B = curvature.result
        if damping is not None:
            B += Term.of(r"\lambda", damping) * Term.of("I", np.eye(len(s)))
        # The step itself is shown, since inverting B would lose digits, or fail where B is singular.
        step = -Term.apply("{%s}^{-1} %s", -s, (B, ATOM), (gradient.result, PRODUCT), binding=PRODUCT)
        return Explanation(
            Text("Treat the residuals as linear in the parameters, and jump to their best fit."),
            [Quadratic(self.p, self.g, self.multiply, Text("Gauss-Newton model"))] if damping is None else [],
            [gradient, curvature, Equation("s", step)],
        )


def _triangle(A: Matrix) -> Matrix:
    """The R of A = QR. On a small A, NumPy takes as long to clear the lower half as to factorise."""
    R: Matrix = np.linalg.qr(A, mode="raw")[0].T[: A.shape[1]].copy()
    for row in range(1, len(R)):
        R[row, :row] = 0
    return R
