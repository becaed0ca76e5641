"""Exact derivatives at one point, by CasADi. `fit.kernels` builds on this for whole columns of data."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any

import casadi

from thalweg.core.vector import Array
from thalweg.problems.formula.program import Program
from thalweg.problems.formula.terms import PRIMITIVES

# CasADi's own annotations do not cover its overloads.
ca: Any = casadi

SYMBOLIC = {name: getattr(ca, name) for name in PRIMITIVES}

# Backward differentiation multiplies the NaN of a branch that is not taken by 0, which leaves NaN.
FORWARD = {"allow_reverse": False}

# Below this value an infinite derivative is a pole, as that of sqrt at 0, rather than an overflow.
MODERATE = 1e100


class Derivatives:
    """A program's value and derivatives by `variables`, each compiled when it is first asked for.

    Every function takes the variables, the parameters and a direction, which only `product` uses.
    """

    def __init__(self, program: Program, variables: Sequence[str], parameters: Sequence[str]) -> None:
        self._p, self._d = ca.SX.sym("p", len(variables)), ca.SX.sym("d", len(variables))
        self._q = ca.SX.sym("q", len(parameters))
        symbols = [*self._p.elements(), *self._q.elements()]
        inputs = dict(zip([*variables, *parameters], symbols, strict=True))
        self._f, outside = map(ca.SX, program.run(SYMBOLIC, inputs))
        self._outside = reduce(ca.logic_or, map(_is_nan, symbols), outside)
        # Inside the domain a NaN can only come from overflow, as in ∞ − ∞.
        self._value = ca.if_else(_is_nan(self._f), math.inf, self._f)

    @cached_property
    def value(self) -> Any:
        return self._compile(self._value)

    @cached_property
    def gradient_and_value(self) -> Any:
        return self._compile(ca.vertcat(self._without_poles(self._g), self._value))

    @cached_property
    def hessian(self) -> Any:
        H = ca.triu2symm(ca.triu(ca.jacobian(self._g, self._p, FORWARD)))
        return self._compile(self._without_poles(H))

    @cached_property
    def product(self) -> Any:
        return self._compile(self._without_poles(ca.jtimes(self._g, self._p, self._d)))

    @cached_property
    def _g(self) -> Any:
        return ca.jacobian(self._f, self._p, FORWARD).T

    def _without_poles(self, derivative: Any) -> Any:
        pole = ca.logic_and(ca.eq(ca.fabs(derivative), math.inf), ca.fabs(self._f) < MODERATE)
        return ca.if_else(pole, math.nan, derivative)

    def _compile(self, output: Any) -> Any:
        guarded = ca.densify(output) + ca.if_else(self._outside, math.nan, 0)
        return ca.Function("f", [self._p, self._q, self._d], [ca.densify(guarded)])


def bind(function: Any, inputs: Sequence[Array], output: Array) -> Callable[[], object]:
    """A call that reads `inputs` and fills `output` in place, many times faster than an ordinary one.

    The caller keeps the arrays alive, and uses the call from one thread at a time.
    """
    buffer, call = function.buffer()
    for index, array in enumerate(inputs):
        buffer.set_arg(index, array.data)
    buffer.set_res(0, output.reshape(-1).data)
    # The call holds only a bare pointer to its buffer.
    call.buffer = buffer
    bound: Callable[[], object] = call
    return bound


def _is_nan(x: Any) -> Any:
    # CasADi simplifies x != x to false.
    return ca.logic_not(ca.logic_or(x < 1, x > 0))
