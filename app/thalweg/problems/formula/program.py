"""A tree as a list of primitive steps, which NumPy and CasADi both run."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.vector import Array
from thalweg.problems.formula.functions import CONSTANTS, FUNCTIONS, OPERATORS
from thalweg.problems.formula.terms import PRIMITIVES, ZERO, Term, exp, rational_power, term
from thalweg.problems.formula.tree import Node, beneath, fold, walk


class Program:
    def __init__(self, tree: Node) -> None:
        self._value = _lower(tree)
        self._outside = self._value.outside or ZERO
        self._steps = walk(self._value, self._outside)
        # A grid's intermediate arrays are large, so each is dropped after its last use.
        last_use = {arg: step for step in self._steps for arg in step.args}
        self._spent: dict[Term, list[Term]] = {}
        for arg, step in last_use.items():
            if arg is not self._value and arg is not self._outside:
                self._spent.setdefault(step, []).append(arg)

    def run(self, primitives: Mapping[str, Callable[..., Any]], inputs: Mapping[str, Any]) -> tuple[Any, Any]:
        """The value, and whether the inputs lie outside the domain, where the value means nothing."""
        results: dict[Term, Any] = {}
        for step in self._steps:
            if step.args:
                results[step] = primitives[step.op](*[results[arg] for arg in step.args])
                for arg in self._spent.get(step, ()):
                    del results[arg]
            else:
                results[step] = inputs[step.op[1:]] if step.number is None else step.number
        return results[self._value], results[self._outside]

    def evaluate(self, inputs: Mapping[str, Array | float]) -> Array:
        """The values for inputs that broadcast together: NaN outside the domain, infinite on overflow."""
        with np.errstate(all="ignore"):
            value, outside = self.run(PRIMITIVES, inputs)
        for given in inputs.values():
            outside = np.logical_or(outside, np.isnan(given))
        return np.where(outside, np.nan, np.where(np.isnan(value), np.inf, value))


def _lower(tree: Node) -> Term:
    terms: dict[Node, Term] = {}

    def lower(node: Node, args: list[Term]) -> Term:
        result = terms[node] = _power(node, terms) if node.op == "pow" else _meaning(node, args)
        if result.number is not None and math.isinf(result.number) and result.outside is None:
            raise InputError(Text("This number is too large. The limit is 1e308."), position=node.position)
        return result

    return fold(tree, lower)


def _meaning(node: Node, args: list[Term]) -> Term:
    match node.op:
        case "number":
            return term(float(node.text))
        case "constant":
            return term(CONSTANTS[node.text])
        case "name":
            return Term(f":{node.text}")
    return OPERATORS[node.op](*args) if node.op in OPERATORS else FUNCTIONS[node.op].build(*args)


def _power(node: Node, terms: Mapping[Node, Term]) -> Term:
    """A power depends on how it is written: eˣ is exp, and x^(1/3) is a real root."""
    base, exponent = node.args
    if base.op == "constant" and base.text == "e":
        return exp(terms[exponent])
    ratio = beneath(exponent, "group", "negate")
    if ratio.op != "divide":
        return FUNCTIONS["pow"].build(terms[base], terms[exponent])
    p, q = (terms[arg] for arg in ratio.args)
    while exponent is not ratio:
        p, exponent = -p if exponent.op == "negate" else p, exponent.args[0]
    return rational_power(terms[base], p, q)
