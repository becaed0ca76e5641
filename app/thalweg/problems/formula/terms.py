"""Arithmetic that knows its domain and avoids needless overflow, as a graph of a few primitives.

CasADi turns sqrt(x)² into x and 0·log x into 0, so a NaN cannot be trusted to reach the result. Each term
therefore carries the condition under which it has no value. A term made of exponentials also carries the
form m·eˢ, which logarithms and quotients use: that one rule covers softplus, sigmoid and log-sum-exp.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np


def _indicator(test: np.ufunc) -> Callable[..., Any]:
    return lambda *args: test(*args).astype(float)


# The primitives, under CasADi's names.
PRIMITIVES: dict[str, Callable[..., Any]] = {
    "plus": np.add,
    "minus": np.subtract,
    "times": np.multiply,
    "rdivide": np.divide,
    "lt": _indicator(np.less),
    "le": _indicator(np.less_equal),
    "eq": _indicator(np.equal),
    "logic_or": _indicator(np.logical_or),
    "if_else": np.where,
    "erf": np.vectorize(math.erf, otypes=[float]),
    **{name: getattr(np, name) for name in ("power", "sqrt", "exp", "expm1", "log", "log1p", "hypot")},
    **{name: getattr(np, name) for name in ("fabs", "sign", "floor", "ceil", "atan2")},
    **{
        name: getattr(np, name)
        for ratio in ("sin", "cos", "tan")
        for name in (ratio, f"a{ratio}", f"{ratio}h", f"a{ratio}h")
    },
}

Operand: TypeAlias = "Term | float"


@dataclass(eq=False, repr=False, slots=True)
class Term:
    """`op` is a primitive, `number`, or the name of an input behind a colon. True is 1 and false is 0."""

    op: str
    args: tuple["Term", ...] = ()
    number: float | None = None
    outside: "Term | None" = None
    scaled: "tuple[Term, Term] | None" = None

    def undefined_if(self, condition: "Term | None") -> "Term":
        outside = _either(self.outside, condition)
        return self if outside is self.outside else Term(self.op, self.args, self.number, outside)

    def scaled_as(self, m: "Term", s: "Term") -> "Term":
        return Term(self.op, self.args, self.number, self.outside, (m, s))

    def parts(self) -> "tuple[Term, Term]":
        """m and s, where the term is m·eˢ."""
        return self.scaled or (self, ZERO)

    def __add__(self, other: Operand) -> "Term":
        return _sum("plus", self, term(other))

    def __sub__(self, other: Operand) -> "Term":
        return _sum("minus", self, term(other))

    def __neg__(self) -> "Term":
        return self * -1

    def __mul__(self, other: Operand) -> "Term":
        other = term(other)
        product = apply("times", self, other)
        if not (self.scaled or other.scaled):
            return product
        (m, s), (n, t) = self.parts(), other.parts()
        parts = apply("times", m, n), apply("plus", s, t)
        return _rescaled(*parts) if self.scaled and other.scaled else product.scaled_as(*parts)

    def __truediv__(self, other: Operand) -> "Term":
        other = term(other)
        (m, s), (n, t) = self.parts(), other.parts()
        quotient = apply("rdivide", m, n).undefined_if(equal(n, 0))
        return _rescaled(quotient, apply("minus", s, t)) if self.scaled or other.scaled else quotient

    def __lt__(self, other: Operand) -> "Term":
        return apply("lt", self, other)

    def __le__(self, other: Operand) -> "Term":
        return apply("le", self, other)

    def __gt__(self, other: Operand) -> "Term":
        return apply("lt", other, self)

    def __ge__(self, other: Operand) -> "Term":
        return apply("le", other, self)

    def __and__(self, other: "Term") -> "Term":
        return where(self, where(other, 1, 0), 0)

    def __or__(self, other: "Term") -> "Term":
        return where(self, 1, where(other, 1, 0))


def term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Term("number", number=float(value))


ZERO, ONE = term(0), term(1)


def apply(op: str, *operands: Operand) -> Term:
    """A primitive. Numbers are worked out at once, so that no library gets to treat them in its own way."""
    args = tuple(map(term, operands))
    outside = None
    for arg in args:
        outside = _either(outside, arg.outside)
    numbers = [arg.number for arg in args]
    if None in numbers:
        return Term(op, args, outside=outside)
    with np.errstate(all="ignore"):
        return Term("number", number=float(PRIMITIVES[op](*numbers)), outside=outside)


def equal(a: Operand, b: Operand) -> Term:
    return apply("eq", a, b)


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    """One of two terms. Only the chosen one needs to have a value."""
    a, b = term(then), term(otherwise)
    if condition.number is not None:
        return (a if condition.number else b).undefined_if(condition.outside)
    outside = a.outside
    if a.outside is not b.outside:
        outside = Term("if_else", (condition, a.outside or ZERO, b.outside or ZERO))
    return Term("if_else", (condition, a, b), outside=_either(condition.outside, outside))


def exp(x: Term) -> Term:
    return apply("exp", x).scaled_as(ONE, x)


def log(x: Term) -> Term:
    if x.op == "plus" and all(arg.parts()[0].number == 1 for arg in x.args):
        # log(1 + eˣ) keeps its digits where eˣ is tiny.
        s, t = (arg.parts()[1] for arg in x.args)
        both = s + apply("log1p", exp(t - s)), t + apply("log1p", exp(s - t))
        return where(s > t, *both).undefined_if(x.outside)
    m, s = x.parts()
    logarithm = apply("log", m).undefined_if(m <= 0)
    return logarithm + s if x.scaled else logarithm


def power(x: Term, a: Term) -> Term:
    if x.number is not None and x.number > 0:
        return apply("power", x, a).scaled_as(ONE, apply("times", a, apply("log", x)))
    if x.scaled and a.number is not None:
        m, s = x.scaled
        parts = _plain_power(m, a), apply("times", a, s)
        return apply("power", x, a).scaled_as(*parts) if _is_natural(a) else _rescaled(*parts)
    return _plain_power(x, a)


def rational_power(x: Term, p: Term, q: Term) -> Term:
    """x^(p/q), which is real for a negative x if q is odd."""
    a = p / q
    odd_root = _is_whole(p) & _is_whole((q - 1) / 2)
    if odd_root.number == 0:
        return power(x, a)
    return where(odd_root & (x < 0), apply("power", -1, p) * power(-x, a), power(x, a))


def _plain_power(x: Term, a: Term) -> Term:
    result = apply("sqrt", x).undefined_if(a.outside) if a.number == 0.5 else apply("power", x, a)
    if _is_natural(a):
        return result
    if a.number is None:
        # The general derivatives hold 0·∞ and 0·log 0 at x = 0. These have the same limits there.
        steep = where(a > 1, apply("power", x, 1.5), apply("sqrt", x))
        at_zero = where(a > 2, 0, where(equal(a, 2), apply("times", x, x), where(equal(a, 1), x, steep)))
        result = where(equal(x, 0), where(equal(a, 0), 1, at_zero), result)
    return result.undefined_if((a < 0) & equal(x, 0)).undefined_if((apply("floor", a) < a) & (x < 0))


def _is_natural(a: Term) -> bool:
    return a.number is not None and a.number >= 0 and a.number.is_integer()


def _is_whole(a: Term) -> Term:
    return equal(apply("floor", a), a)


def _sum(op: str, a: Term, b: Term) -> Term:
    total = apply(op, a, b)
    if not (a.scaled or b.scaled):
        return total
    (m, s), (n, t) = a.parts(), b.parts()
    top = where(s > t, s, t)
    shares = (_rescaled(k, apply("minus", r, top)) for k, r in ((m, s), (n, t)))
    return total.scaled_as(apply(op, *shares), top)


def _rescaled(m: Term, s: Term) -> Term:
    return apply("times", m, apply("exp", s)).scaled_as(m, s)


def _either(a: Term | None, b: Term | None) -> Term | None:
    if b is None or b is a or b.number == 0:
        return a
    return b if a is None else Term("logic_or", (a, b))
