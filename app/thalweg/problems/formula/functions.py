"""What each operator, function and constant means."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from thalweg.problems.formula.terms import ONE, Term, apply, equal, exp, log, power, rational_power, term, where


@dataclass(frozen=True)
class Function:
    """`arity` is None where any number of arguments from two up will do."""

    build: Callable[..., Term]
    arity: int | None = 1
    aliases: str = ""


def _primitive(op: str, outside: Callable[..., Term] | None = None) -> Callable[..., Term]:
    return lambda *args: apply(op, *args).undefined_if(outside(*args) if outside else None)


def _max(*args: Term) -> Term:
    # Unlike fmax, this keeps the loser's derivative out of the result even where that is not finite.
    return reduce(lambda a, b: where(a > b, a, where(a < b, b, a / 2 + b / 2)), args)


def _min(*args: Term) -> Term:
    return -_max(*(-arg for arg in args))


def _sinh(x: Term) -> Term:
    sign = where(x > 0, 1, -1)
    size = apply("times", sign, x)
    return apply("sinh", x).scaled_as(apply("expm1", size * -2) * sign / -2, size)


def _cosh(x: Term) -> Term:
    return apply("cosh", x).scaled_as(*((exp(x) + exp(-x)) / 2).parts())


def _logsumexp(*args: Term) -> Term:
    return log(reduce(operator.add, map(exp, args)))


CONSTANTS = {"pi": math.pi, "e": math.e}

OPERATORS: dict[str, Callable[..., Term]] = {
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
    "sqrt": Function(lambda x: power(x, term(0.5))),
    "cbrt": Function(lambda x: rational_power(x, ONE, term(3)), aliases="cuberoot"),
    "root": Function(lambda x, n: rational_power(x, ONE, n), 2, "nthroot surd"),
    "square": Function(lambda x: power(x, term(2))),
    "pow": Function(power, 2, "power"),
    "exp": Function(exp),
    "expm1": Function(_primitive("expm1")),
    "log": Function(log, aliases="ln"),
    "log2": Function(lambda x: log(x) / math.log(2)),
    "log10": Function(lambda x: log(x) / math.log(10), aliases="lg"),
    "logbase": Function(lambda x, base: log(x) / log(base), 2),
    "log1p": Function(_primitive("log1p", lambda x: x <= -1)),
    "sin": Function(_primitive("sin")),
    "cos": Function(_primitive("cos")),
    "tan": Function(_primitive("tan"), aliases="tg"),
    "sec": Function(lambda x: ONE / apply("cos", x)),
    "csc": Function(lambda x: ONE / apply("sin", x), aliases="cosec"),
    "cot": Function(lambda x: apply("cos", x) / apply("sin", x), aliases="ctg"),
    "asin": Function(_primitive("asin", lambda x: apply("fabs", x) > 1), aliases="arcsin"),
    "acos": Function(_primitive("acos", lambda x: apply("fabs", x) > 1), aliases="arccos"),
    "atan": Function(_primitive("atan"), aliases="arctan arctg"),
    "atan2": Function(_primitive("atan2", lambda y, x: equal(y, 0) & equal(x, 0)), 2, "arctan2"),
    "sinh": Function(_sinh),
    "cosh": Function(_cosh),
    "tanh": Function(_primitive("tanh")),
    "sech": Function(lambda x: ONE / _cosh(x)),
    "csch": Function(lambda x: ONE / _sinh(x)),
    "coth": Function(lambda x: ONE / apply("tanh", x)),
    "asinh": Function(_primitive("asinh"), aliases="arcsinh arsinh"),
    "acosh": Function(_primitive("acosh", lambda x: x < 1), aliases="arccosh arcosh"),
    "atanh": Function(_primitive("atanh", lambda x: apply("fabs", x) >= 1), aliases="arctanh artanh"),
    "erf": Function(_primitive("erf")),
    "abs": Function(_primitive("fabs"), aliases="fabs absolute"),
    "sign": Function(_primitive("sign"), aliases="sgn"),
    "floor": Function(_primitive("floor")),
    "ceil": Function(_primitive("ceil"), aliases="ceiling"),
    "mod": Function(lambda a, b: a - b * apply("floor", a / b), 2),
    "hypot": Function(_primitive("hypot"), 2),
    "max": Function(_max, None, "maximum fmax"),
    "min": Function(_min, None, "minimum fmin"),
    "clip": Function(lambda x, low, high: _min(_max(x, low), high), 3, "clamp"),
    "relu": Function(partial(_max, term(0)), aliases="ramp"),
    "sigmoid": Function(lambda x: ONE / (ONE + exp(-x)), aliases="expit logistic logisticsigmoid"),
    "softplus": Function(partial(_logsumexp, term(0))),
    "logsumexp": Function(_logsumexp, None, "logaddexp"),
    "where": Function(where, 3, "ifelse"),
}

# Every spelling of a function, in lower case, with its key in FUNCTIONS.
SPELLINGS = {alias: name for name, entry in FUNCTIONS.items() for alias in (name, *entry.aliases.split())}
