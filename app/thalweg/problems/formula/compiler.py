"""Operations as one Python function without loops or calls of its own.

The source is made of the primitives' names, numbered variables and printed floats, so it holds no text of the user's.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thalweg.core.vector import Array
from thalweg.problems.formula.graph import Operation
from thalweg.problems.formula.primitives import ON_ARRAYS, ON_FLOATS
from thalweg.problems.formula.tree import walk

LOOSE, SUM, PRODUCT, ATOM = range(4)
# Each operator's form, and how tightly it binds.
ARRAY_OPERATORS = {
    "add": ("%s+%s", SUM),
    "subtract": ("%s-%s", SUM),
    "multiply": ("%s*%s", PRODUCT),
    "divide": ("%s/%s", PRODUCT),
    "less": ("%s<%s", LOOSE),
    "less_equal": ("%s<=%s", LOOSE),
    "equal": ("%s==%s", LOOSE),
}
FLOAT_OPERATORS = {
    **ARRAY_OPERATORS,
    "logical_and": ("%s and %s", LOOSE),
    "logical_or": ("%s or %s", LOOSE),
    "where": ("%s if %s else %s", LOOSE),
}
# Operations on one line. Python compiles a few long lines faster than many short ones, but limits their nesting.
LINE_DEPTH = 30


class Code(NamedTuple):
    text: str
    binding: int = ATOM
    depth: int = 0
    # The results kept in variables that it uses.
    uses: tuple[Operation, ...] = ()


class Kernel:
    """Computes `outputs` from the inputs of their graph, in order. Each form is compiled when it is first used."""

    def __init__(self, outputs: Sequence[Operation]) -> None:
        self.outputs = outputs

    @cached_property
    def on_floats(self) -> Callable[..., tuple[float, ...]]:
        """May raise ArithmeticError or ValueError where a part of a formula has no finite value."""
        return self._compile(FLOAT_OPERATORS, ON_FLOATS)

    @cached_property
    def on_arrays(self) -> Callable[..., tuple[Any, ...]]:
        """Takes NumPy's arrays or scalars, and leaves its warnings to the caller. An output may be an input itself."""
        return self._compile(ARRAY_OPERATORS, ON_ARRAYS)

    def _compile(self, operators: dict[str, tuple[str, int]], functions: dict[str, Callable[..., Any]]) -> Any:
        scope: dict[str, Any] = {"__builtins__": {}, "inf": math.inf, "nan": math.nan, **functions}
        exec(source(self.outputs, operators), scope)
        return scope.pop("kernel")


def source(outputs: Sequence[Operation], operators: dict[str, tuple[str, int]]) -> str:
    """A result that is used once is written in place. The others take turns in variables, which frees their arrays."""
    steps = walk(*outputs)
    remaining = dict.fromkeys(steps, 0)
    for step in steps:
        for arg in step.args:
            remaining[arg] += 1
    for output in outputs:
        remaining[output] += 1
    codes = {step: Code(f"x{index}") for index, step in enumerate(outputs[0].graph.inputs.values())}
    lines = [f"def kernel({','.join(code.text for code in codes.values())}):"]
    free: list[str] = []
    for step in steps:
        if step.number is not None:
            codes[step] = Code(repr(step.number))
        elif step.args:
            code = codes[step] = _code(step.op, [codes[arg] for arg in step.args], operators)
            if remaining[step] > 1 or code.depth > LINE_DEPTH:
                for used in code.uses:
                    remaining[used] -= 1
                    if not remaining[used]:
                        free.append(codes[used].text)
                name = free.pop() if free else f"v{len(lines)}"
                lines.append(f"{name}={code.text}")
                codes[step] = Code(name, uses=(step,))
    return "\n ".join([*lines, f"return {','.join(codes[output].text for output in outputs)},"])


def _code(op: str, args: list[Code], operators: dict[str, tuple[str, int]]) -> Code:
    if op in operators:
        form, binding = operators[op]
        args = [args[1], args[0], args[2]] if op == "where" else args
        # Sums and products run from left to right, so only their first argument may bind as loosely as they do.
        least = binding or SUM
    else:
        form, binding, least = f"{op}({','.join(['%s'] * len(args))})", ATOM, LOOSE
    texts, depth = [], 0
    uses: tuple[Operation, ...] = ()
    for arg in args:
        texts.append(arg.text if arg.binding >= least else f"({arg.text})")
        least = LOOSE if binding == ATOM else binding + 1
        depth = max(depth, arg.depth)
        uses += arg.uses
    return Code(form % tuple(texts), binding, depth + 1, uses)


def stacked(parts: Sequence[Any], shape: tuple[int, ...]) -> Array:
    """A kernel's outputs, some of which may be single numbers, as one array with each in the given shape."""
    whole = np.empty((len(parts), *shape))
    for index, part in enumerate(parts):
        whole[index] = part
    return whole
