"""Exact derivatives over many rows at once.

Running the formula on whole columns is 20 times faster than running it once a row, but has none of the
care for domains, poles and overflow that `formula.derivatives` takes. So it is trusted only where all that
it gives is finite, and is otherwise done again row by row.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from thalweg.core.vector import Matrix, Vector
from thalweg.problems.fit.model import FitModel
from thalweg.problems.formula.derivatives import bind, ca
from thalweg.problems.formula.program import Program
from thalweg.problems.formula.terms import PRIMITIVES

# The names are those of `Derivatives`.
Quantity: TypeAlias = Literal["value", "gradient_and_value", "hessian", "product"]

SYMBOLIC = {name: getattr(ca, name) for name in PRIMITIVES}

# Rows in one pass, which bounds the working memory of a long formula.
BLOCK = 1024
# For `map`: each block has its own rows, and shares the point and the direction.
SHARED = [True, False, True]


class Workspace:
    """Buffers for a certain number of rows. It belongs to one thread at a time."""

    def __init__(self, model: FitModel, count: int) -> None:
        self._model, self._count = model, count
        blocks = math.ceil(count / BLOCK)
        self._shape = blocks, math.ceil(count / blocks)
        # The last block is filled up with copies of the last row, which have the weight 0.
        places = np.arange(math.prod(self._shape)).reshape(self._shape)
        self._places = np.minimum(places, count - 1)
        self._blocks = np.empty((blocks, len(model.columns) + 1, self._shape[1]))
        self._blocks[:, -1] = places < count
        self._p, self._d = np.zeros((2, len(model.parameters)))
        self._rows: Matrix | None = None
        self._bound: dict[str, tuple[Callable[[], object], Vector]] = {}

    def mean(self, quantity: Quantity, rows: Matrix, p: Vector, d: Vector | None = None) -> Vector:
        """The quantity's mean over the rows, flattened."""
        if d is not None:
            self._d[...] = d
        out = self._run(quantity, rows, p)
        if not math.isfinite(out[-1]):
            inputs = self._p, rows.T.flatten(), self._d
            bind(_row_by_row(self._model, quantity, self._count), inputs, out[:-1])()
            out[:-1] /= self._count
        return out[:-1].copy()

    def output_and_jacobian(self, rows: Matrix, p: Vector) -> tuple[Vector, Matrix]:
        """The model's value in each row, NaN where it has none, and its derivatives by the parameters."""
        blocks, size = self._shape
        out = self._run("jacobian", rows, p).reshape(blocks, -1, size)
        lines = out.swapaxes(0, 1).copy().reshape(-1, blocks * size)[:, : self._count]
        return lines[0], lines[1:].T

    def _run(self, name: str, rows: Matrix, p: Vector) -> Vector:
        if rows is not self._rows:
            self._blocks[:, :-1] = rows.take(self._places, axis=1).swapaxes(0, 1)
            self._rows = rows
        if name not in self._bound:
            function = _by_blocks(self._model, name, self._count, *self._shape)
            out = np.zeros(function.numel_out(0))
            self._bound[name] = bind(function, (self._p, self._blocks.ravel(), self._d), out), out
        fill, result = self._bound[name]
        self._p[...] = p
        fill()
        return result


@lru_cache(maxsize=512)
def _by_blocks(model: FitModel, name: str, count: int, blocks: int, size: int) -> Any:
    """A mean is followed by one more number, which is finite only if the mean can be trusted."""
    p, d = ca.MX.sym("p", len(model.parameters)), ca.MX.sym("d", len(model.parameters))
    block = ca.MX.sym("block", size, len(model.columns) + 1)
    *columns, weights = ca.horzsplit(block)
    inputs = dict(zip([*model.parameters, *model.columns], [*ca.vertsplit(p), *columns], strict=True))

    def on_columns(program: Program) -> Any:
        value, outside = map(ca.MX, program.run(SYMBOLIC, inputs))
        value = value + ca.if_else(outside, math.nan, 0)
        return ca.repmat(value, size // value.numel())

    def compiled(*outputs: Any) -> Any:
        return ca.Function("f", [p, block, d], [ca.vertcat(*(ca.vec(ca.densify(output)) for output in outputs))])

    if name == "jacobian":
        m = on_columns(model.output)
        # Forward differentiation keeps the NaN of a branch that is not taken out of the result.
        return compiled(m, ca.jtimes(m, p, ca.DM.eye(p.numel()))).map(blocks, SHARED, [False])
    f = ca.dot(weights, on_columns(model.row_cost)) / count
    result = f
    if name != "value":
        g = ca.gradient(f, p)
        result = ca.vertcat(g, f) if name == "gradient_and_value" else _second_order(name, g, p, d)
    function = compiled(result, ca.sum1(ca.vertcat(ca.vec(result), f, p)))
    return function if blocks == 1 else function.map(blocks, SHARED, [True])


def _second_order(name: str, g: Any, p: Any, d: Any) -> Any:
    if name == "product":
        return ca.jtimes(g, p, d)
    H = ca.jacobian(g, p)
    return (H + H.T) / 2


@lru_cache(maxsize=64)
def _row_by_row(model: FitModel, quantity: Quantity, count: int) -> Any:
    return getattr(model.row_derivatives, quantity).map(count, SHARED, [True])
