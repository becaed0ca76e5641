"""A formula's tree translated into primitives, and its values over arrays."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.vector import Array
from thalweg.problems.autodiff.compiler import Kernel
from thalweg.problems.autodiff.expressions import ZERO, Expression, exp, expression, rational_power
from thalweg.problems.autodiff.graph import Graph
from thalweg.problems.autodiff.walk import walk
from thalweg.problems.formula.functions import CONSTANTS, FUNCTIONS, OPERATORS
from thalweg.problems.formula.tree import Node, beneath, fold


class Program:
    """`value` means nothing where `outside`, the condition for lying outside the domain, holds."""

    def __init__(self, tree: Node) -> None:
        self.value = _lower(tree)
        self.outside = self.value.outside or ZERO

    @cached_property
    def operations(self) -> int:
        return len(walk(self.value, self.outside))

    def evaluate(self, inputs: Mapping[str, Array | float]) -> Array:
        """The values for inputs that broadcast together: NaN outside the domain, infinite on overflow."""
        names, kernel = self._compiled
        with np.errstate(all="ignore"):
            outside, value = kernel.on_arrays(*(np.asarray(inputs[name], float) for name in names))
        for given in inputs.values():
            outside = np.logical_or(outside, np.isnan(given))
        return np.where(outside, np.nan, np.where(np.isnan(value), np.inf, value))

    @cached_property
    def _compiled(self) -> tuple[list[str], Kernel]:
        names = sorted({step.op[1:] for step in walk(self.outside, self.value) if step.op[0] == ":"})
        return names, Kernel(Graph(names).include(self.outside, self.value))


def _lower(tree: Node) -> Expression:
    lowered: dict[Node, Expression] = {}

    def lower(node: Node, args: list[Expression]) -> Expression:
        result = lowered[node] = _power(node, lowered) if node.op == "pow" else _meaning(node, args)
        if result.number is not None and math.isinf(result.number) and result.outside is None:
            raise InputError(Text("This number is too large. The limit is 1e308."), position=node.position)
        return result

    return fold(tree, lower)


def _meaning(node: Node, args: list[Expression]) -> Expression:
    match node.op:
        case "number":
            return expression(float(node.text))
        case "constant":
            return expression(CONSTANTS[node.text])
        case "name":
            return Expression(f":{node.text}")
    return OPERATORS[node.op](*args) if node.op in OPERATORS else FUNCTIONS[node.op].build(*args)


def _power(node: Node, lowered: Mapping[Node, Expression]) -> Expression:
    """A power depends on how it is written: eˣ is exp, and x^(1/3) is a real root."""
    base, exponent = node.args
    if base.op == "constant" and base.text == "e":
        return exp(lowered[exponent])
    ratio = beneath(exponent, "group", "negate")
    if ratio.op != "divide":
        return FUNCTIONS["pow"].build(lowered[base], lowered[exponent])
    p, q = (lowered[arg] for arg in ratio.args)
    while exponent is not ratio:
        p, exponent = -p if exponent.op == "negate" else p, exponent.args[0]
    return rational_power(lowered[base], p, q)
