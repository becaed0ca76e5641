"""Exact derivatives at one point, by CasADi. `fit.kernels` builds on this for whole columns of data."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial, reduce
from typing import Any

import casadi

from thalweg.core.vector import Array
from thalweg.problems.formula.program import Program
from thalweg.problems.formula.terms import PRIMITIVES

# CasADi's own annotations do not cover its overloads.
ca: Any = casadi

# Backward differentiation multiplies the NaN of a branch that is not taken by 0, which leaves NaN.
FORWARD = {"allow_reverse": False}

# Below this value an infinite derivative is a pole, as that of sqrt at 0, rather than an overflow.
MODERATE = ca.SX(1e100)

NAN, INFINITY, ZERO, ONE = map(ca.SX, (math.nan, math.inf, 0.0, 1.0))

# CasADi's ordinary functions try every matrix type in turn, which takes seven times as long as these two.
_unary, _binary = ca.SX.unary, ca.SX.binary
_or, _less, _only_if = (partial(_binary, code) for code in (ca.OP_OR, ca.OP_LT, ca.OP_IF_ELSE_ZERO))
_CODE_NAMES = {"plus": "add", "minus": "sub", "times": "mul", "rdivide": "div", "power": "pow", "logic_or": "or"}


def _if_else(condition: Any, then: Any, otherwise: Any) -> Any:
    return _binary(ca.OP_ADD, _only_if(condition, then), _only_if(_unary(ca.OP_NOT, condition), otherwise))


def _is_nan(x: Any) -> Any:
    # CasADi simplifies x != x to false.
    return _unary(ca.OP_NOT, _or(_less(x, ONE), _less(ZERO, x)))


def _expression(x: Any) -> Any:
    return ca.SX(x) if isinstance(x, float) else x


def _on_scalars(name: str) -> Callable[..., Any]:
    if name == "if_else":
        return _if_else
    code = getattr(ca, f"OP_{_CODE_NAMES.get(name, name).upper()}")
    return lambda *args: (_unary if len(args) == 1 else _binary)(code, *args)


SCALAR = {name: _on_scalars(name) for name in PRIMITIVES}


@lru_cache(maxsize=64)
def _symbols(variables: int, parameters: int) -> tuple[Any, Any, Any, list[Any], Any]:
    """The three inputs, the entries of the first two, and whether one of those is NaN. Any formula can use them."""
    p, q, d = ca.SX.sym("p", variables), ca.SX.sym("q", parameters), ca.SX.sym("d", variables)
    entries = [*p.elements(), *q.elements()]
    return p, q, d, entries, reduce(_or, map(_is_nan, entries), ZERO)


class Derivatives:
    """A program's value and derivatives by `variables`, each compiled when it is first asked for.

    Every function takes the variables, the parameters and a direction, which only `product` uses.
    """

    def __init__(self, program: Program, variables: Sequence[str], parameters: Sequence[str]) -> None:
        self._p, self._q, self._d, symbols, given_nan = _symbols(len(variables), len(parameters))
        inputs = dict(zip([*variables, *parameters], symbols, strict=True))
        self._f, outside = map(_expression, program.run(SCALAR, inputs))
        self._spoiler = _only_if(_or(outside, given_nan), NAN)
        self._moderate = _less(_unary(ca.OP_FABS, self._f), MODERATE)
        # Inside the domain a NaN can only come from overflow, as in ∞ − ∞.
        self._value = _if_else(_is_nan(self._f), INFINITY, self._f)

    @cached_property
    def value(self) -> Any:
        return self._compile(self._value)

    @cached_property
    def gradient_and_value(self) -> Any:
        return self._compile(ca.horzcat(self._without_poles(self._g), self._value))

    @cached_property
    def hessian(self) -> Any:
        H = ca.triu2symm(ca.triu(ca.jacobian(self._g, self._p, FORWARD)))
        return self._compile(self._without_poles(H))

    @cached_property
    def product(self) -> Any:
        return self._compile(self._without_poles(ca.jtimes(self._g.T, self._p, self._d)))

    @cached_property
    def _g(self) -> Any:
        """A row, since transposing takes a third as long as differentiating."""
        return ca.jacobian(self._f, self._p, FORWARD)

    def _without_poles(self, derivative: Any) -> Any:
        pole = _binary(ca.OP_AND, _binary(ca.OP_EQ, _unary(ca.OP_FABS, derivative), INFINITY), self._moderate)
        return _if_else(pole, NAN, derivative)

    def _compile(self, output: Any) -> Any:
        guarded = _binary(ca.OP_ADD, output if output.is_dense() else ca.densify(output), self._spoiler)
        return ca.Function("f", [self._p, self._q, self._d], [guarded])


def bind(function: Any, inputs: Sequence[Array], output: Array) -> Callable[[], object]:
    """A call that reads `inputs` and fills `output` in place, many times faster than an ordinary one.

    The caller keeps the arrays alive, and uses the call from one thread at a time. Inputs left out are 0.
    """
    buffer, call = function.buffer()
    for index, array in enumerate(inputs):
        if array.size:
            buffer.set_arg(index, array.data)
    buffer.set_res(0, output.reshape(-1).data)
    # The call holds only a bare pointer to its buffer.
    call.buffer = buffer
    bound: Callable[[], object] = call
    return bound
