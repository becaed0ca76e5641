"""A function of one or two coordinates, typed as text."""

import re
from functools import lru_cache, reduce
from typing import Any, Literal

import casadi as ca
import numpy as np
from lark import Lark, Tree, UnexpectedInput

from thalweg.core.errors import InputError
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector
from thalweg.problems.problem import Problem

GRAMMAR = r"""
?sum: term | sum "+" term -> plus | sum "-" term -> minus
?term: unary | term "*" unary -> times | term "/" unary -> rdivide | term power -> times
?unary: power | "-" unary -> neg
?power: atom | atom ("^" | "**") unary
?atom: NUMBER -> number | /[a-z]/ -> name | "(" sum ")" | FUNCTION "(" sum ("," sum)* ")" -> call
FUNCTION.2: /sqrt|exp|log|sinh?|cosh?|tanh?|atan|abs|max|min/
%import common.NUMBER
%ignore " "
"""


@lru_cache(256)
def _compile(text: str) -> tuple[list[str], list[str], Any]:
    symbols: dict[str, Any] = {}

    def build(node: Any) -> Any:
        parts = [build(child) if isinstance(child, Tree) else str(child) for child in node.children]
        match node.data:
            case "number":
                return ca.SX(float(parts[0]))
            case "name":
                return symbols.setdefault(parts[0], ca.SX.sym(parts[0]))
            case "neg":
                return -parts[0]
            case "call":
                return getattr(ca, re.sub("^(abs|max|min)", r"f\1", parts[0]))(*parts[1:])
        return reduce(getattr(ca, node.data), parts)

    try:
        f = build(Lark(GRAMMAR, start="sum", parser="lalr").parse(text))
    except UnexpectedInput as error:
        raise InputError(Text("This is not a formula."), "problem.formula", error.pos_in_stream) from None
    variables, parameters = sorted(symbols.keys() & {"x", "y"}), sorted(symbols.keys() - {"x", "y"})
    p, q = (ca.vertcat(ca.SX(0, 1), *(symbols[n] for n in names)) for names in (variables, parameters))
    H, g = ca.hessian(f, p)
    return variables, parameters, ca.Function("f", [p, q], [f, g, H])


class FormulaObjective(Objective):
    def __init__(self, variables: list[str], function: Any, q: list[float]) -> None:
        self.variables, self._function, self._q = variables, function, q

    def _output(self, p: Vector, index: int) -> Matrix:
        outputs = [np.array(output) for output in self._function(p, self._q)]
        return outputs[index] * np.nan if np.isnan(outputs[0]) else outputs[index]

    def value(self, p: Vector) -> float:
        return float(self._output(p, 0).item())

    def gradient(self, p: Vector) -> Vector:
        return self._output(p, 1).ravel()

    def hessian(self, p: Vector) -> Matrix:
        return self._output(p, 2)


class FormulaProblem(Problem):
    kind: Literal["formula"] = "formula"
    formula: str
    parameters: dict[str, float] = {}  # noqa: RUF012

    def objective(self, seed: int = 0) -> Objective:
        variables, _, function = _compile(self.formula)
        return FormulaObjective(variables, function, list(self.parameter_values().values()))

    def latex(self) -> str:
        return f"f({', '.join(_compile(self.formula)[0])}) = {self.formula}"

    def parameter_values(self) -> dict[str, float]:
        return {name: self.parameters.get(name, 1.0) for name in _compile(self.formula)[1]}
