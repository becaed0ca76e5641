"""The few operations that every formula is made of, on arrays and on floats."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

# Their results are booleans, which NumPy would add as `or` and refuse to subtract.
CONDITIONS = {"less", "less_equal", "equal", "logical_and", "logical_or", "logical_not"}

_IN_BOTH = (
    *("pow", "sqrt", "exp", "expm1", "log", "log1p", "hypot", "fabs", "atan2"),
    *(name for ratio in ("sin", "cos", "tan") for name in (ratio, f"a{ratio}", f"{ratio}h", f"a{ratio}h")),
)

ON_ARRAYS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in (*_IN_BOTH, *CONDITIONS, "where", "sign", "floor", "ceil")},
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide")},
    "erf": np.vectorize(math.erf, otypes=[float]),
    # These two appear only in derivatives, where 1 − tanh²x and 1 − x² would lose their digits.
    "sech_squared": lambda x: np.cosh(x) ** -2.0,
    "one_minus_square": lambda x: (1 - x) * (1 + x),
}

# Where NumPy gives NaN or ∞, most of these raise. The rest of the primitives are Python's operators.
ON_FLOATS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in (*_IN_BOTH, "erf")},
    "logical_not": operator.not_,
    "sign": lambda x: x and x / abs(x),
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "sech_squared": lambda x: math.cosh(x) ** -2.0,
    "one_minus_square": ON_ARRAYS["one_minus_square"],
}


def calculate(op: str, *numbers: float | None) -> float:
    with np.errstate(all="ignore"):
        return float(ON_ARRAYS[op](*numbers))
