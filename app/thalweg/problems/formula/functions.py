"""What each operator, function and constant means."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from thalweg.problems.autodiff.expressions import (
    ONE,
    Expression,
    apply,
    equal,
    exp,
    expression,
    log,
    power,
    rational_power,
    where,
)


@dataclass(frozen=True)
class KnownFunction:
    """`arity` is None where any number of arguments from two up will do."""

    build: Callable[..., Expression]
    arity: int | None = 1
    aliases: str = ""


def _primitive(op: str, outside: Callable[..., Expression] | None = None) -> Callable[..., Expression]:
    return lambda *args: apply(op, *args).undefined_if(outside(*args) if outside else None)


def _max(*args: Expression) -> Expression:
    # Unlike fmax, this keeps the loser's derivative out of the result even where that is not finite.
    return reduce(lambda a, b: where(a > b, a, where(a < b, b, a / 2 + b / 2)), args)


def _min(*args: Expression) -> Expression:
    return -_max(*(-arg for arg in args))


def _sinh(x: Expression) -> Expression:
    sign = where(x > 0, 1, -1)
    size = apply("multiply", sign, x)
    return apply("sinh", x).scaled_as(apply("expm1", size * -2) * sign / -2, size)


def _cosh(x: Expression) -> Expression:
    return apply("cosh", x).scaled_as(*((exp(x) + exp(-x)) / 2).parts())


def _logsumexp(*args: Expression) -> Expression:
    return log(reduce(operator.add, map(exp, args)))


CONSTANTS = {"pi": math.pi, "e": math.e, "deg": math.pi / 180}

OPERATORS: dict[str, Callable[..., Expression]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negate": operator.neg,
    "chain": lambda *factors: reduce(operator.mul, factors),
    "group": lambda x: x,
    "defined": lambda x: x,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": equal,
    "!=": lambda a, b: ONE - equal(a, b),
    "and": operator.and_,
    "or": operator.or_,
    "undefined": lambda: ONE.undefined_if(ONE),
}

FUNCTIONS = {
    "sqrt": KnownFunction(lambda x: power(x, expression(0.5))),
    "cbrt": KnownFunction(lambda x: rational_power(x, ONE, expression(3)), aliases="cuberoot"),
    "root": KnownFunction(lambda x, n: rational_power(x, ONE, n), 2, "nthroot surd"),
    "square": KnownFunction(lambda x: power(x, expression(2))),
    "pow": KnownFunction(power, 2, "power"),
    "exp": KnownFunction(exp),
    "expm1": KnownFunction(_primitive("expm1")),
    "log": KnownFunction(log, aliases="ln"),
    "log2": KnownFunction(lambda x: log(x) / math.log(2)),
    "log10": KnownFunction(lambda x: log(x) / math.log(10), aliases="lg"),
    "logbase": KnownFunction(lambda x, base: log(x) / log(base), 2),
    "log1p": KnownFunction(_primitive("log1p", lambda x: x <= -1)),
    "sin": KnownFunction(_primitive("sin")),
    "cos": KnownFunction(_primitive("cos")),
    "tan": KnownFunction(_primitive("tan"), aliases="tg"),
    "sec": KnownFunction(lambda x: ONE / apply("cos", x)),
    "csc": KnownFunction(lambda x: ONE / apply("sin", x), aliases="cosec"),
    "cot": KnownFunction(lambda x: apply("cos", x) / apply("sin", x), aliases="ctg"),
    "asin": KnownFunction(_primitive("asin", lambda x: apply("fabs", x) > 1), aliases="arcsin"),
    "acos": KnownFunction(_primitive("acos", lambda x: apply("fabs", x) > 1), aliases="arccos"),
    "atan": KnownFunction(_primitive("atan"), aliases="arctan arctg"),
    "atan2": KnownFunction(_primitive("atan2", lambda y, x: equal(y, 0) & equal(x, 0)), 2, "arctan2"),
    "sinh": KnownFunction(_sinh),
    "cosh": KnownFunction(_cosh),
    "tanh": KnownFunction(_primitive("tanh")),
    "sech": KnownFunction(lambda x: ONE / _cosh(x)),
    "csch": KnownFunction(lambda x: ONE / _sinh(x)),
    "coth": KnownFunction(lambda x: ONE / apply("tanh", x)),
    "asinh": KnownFunction(_primitive("asinh"), aliases="arcsinh arsinh"),
    "acosh": KnownFunction(_primitive("acosh", lambda x: x < 1), aliases="arccosh arcosh"),
    "atanh": KnownFunction(_primitive("atanh", lambda x: apply("fabs", x) >= 1), aliases="arctanh artanh"),
    "erf": KnownFunction(_primitive("erf")),
    "abs": KnownFunction(_primitive("fabs"), aliases="fabs absolute"),
    "sign": KnownFunction(_primitive("sign"), aliases="sgn"),
    "floor": KnownFunction(_primitive("floor")),
    "ceil": KnownFunction(_primitive("ceil"), aliases="ceiling"),
    "mod": KnownFunction(lambda a, b: a - b * apply("floor", a / b), 2),
    "hypot": KnownFunction(_primitive("hypot"), 2),
    "max": KnownFunction(_max, None, "maximum fmax"),
    "min": KnownFunction(_min, None, "minimum fmin"),
    "clip": KnownFunction(lambda x, low, high: _min(_max(x, low), high), 3, "clamp"),
    "relu": KnownFunction(partial(_max, expression(0)), aliases="ramp"),
    "sigmoid": KnownFunction(lambda x: ONE / (ONE + exp(-x)), aliases="expit logistic logisticsigmoid"),
    "softplus": KnownFunction(partial(_logsumexp, expression(0))),
    "logsumexp": KnownFunction(_logsumexp, None, "logaddexp"),
    "where": KnownFunction(where, 3, "ifelse"),
}

# Every spelling of a function, in lower case, with its key in FUNCTIONS.
SPELLINGS = {alias: name for name, entry in FUNCTIONS.items() for alias in (name, *entry.aliases.split())}
