"""A formula with values for its parameters, ready to be minimised."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Array, Matrix, Vector
from thalweg.problems.formula.derivatives import Derivatives, bind
from thalweg.problems.formula.program import Program


class FormulaObjective(Objective):
    """It has buffers of its own, so it belongs to one thread at a time."""

    def __init__(
        self,
        program: Program,
        derivatives: Derivatives,
        variables: Sequence[str],
        parameters: Mapping[str, float],
    ) -> None:
        self.variables = variables
        self._program, self._derivatives, self._parameters = program, derivatives, parameters
        n = len(variables)
        self._p, self._d = np.zeros(n), np.zeros(n)
        self._inputs = self._p, np.array(list(parameters.values()), dtype=float)
        self._g_and_f, self._H, self._Hd = np.zeros(n + 1), np.zeros((n, n)), np.zeros(n)
        self._g, self._f = self._g_and_f[:n], self._g_and_f[n:]

    def value(self, p: Vector) -> float:
        self._p[...] = p
        # The gradient takes less time than the call itself, and far less than compiling f alone would.
        self._fill_gradient_and_value()
        return self._f.item()

    def gradient(self, p: Vector) -> Vector:
        self._p[...] = p
        self._fill_gradient_and_value()
        return self._g.copy()

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        self._p[...] = p
        self._fill_gradient_and_value()
        return self._f.item(), self._g.copy()

    def hessian(self, p: Vector) -> Matrix:
        self._p[...] = p
        self._fill_hessian()
        return self._H.copy()

    def product(self, p: Vector, d: Vector) -> Vector:
        self._p[...] = p
        self._d[...] = d
        self._fill_product()
        return self._Hd.copy()

    def multiplier(self, p: Vector) -> Callable[[Vector], Vector]:
        """H is tiny, and the judge needs it anyway, so most runs are spared compiling the product."""
        return self.hessian(p).dot

    def values(self, points: Matrix) -> Array:
        columns = np.ascontiguousarray(np.transpose(points), dtype=float)
        return self._program.evaluate({**self._parameters, **dict(zip(self.variables, columns, strict=True))})

    @cached_property
    def _fill_gradient_and_value(self) -> Callable[[], object]:
        return bind(self._derivatives.gradient_and_value, self._inputs, self._g_and_f)

    @cached_property
    def _fill_hessian(self) -> Callable[[], object]:
        return bind(self._derivatives.hessian, self._inputs, self._H)

    @cached_property
    def _fill_product(self) -> Callable[[], object]:
        return bind(self._derivatives.product, (*self._inputs, self._d), self._Hd)
