"""The kinds of problem that a scene can hold."""

from typing import Annotated

from pydantic import BeforeValidator

from thalweg.core.validation import choose
from thalweg.problems.classifier import ClassifierProblem
from thalweg.problems.families import FamilyProblem
from thalweg.problems.fit import FitProblem
from thalweg.problems.formula import FormulaProblem
from thalweg.problems.problem import Problem
from thalweg.problems.python.problem import PythonProblem
from thalweg.problems.quadratic import QuadraticProblem

KINDS: dict[str, type[Problem]] = {
    "formula": FormulaProblem,
    "quadratic": QuadraticProblem,
    "family": FamilyProblem,
    "fit": FitProblem,
    "classifier": ClassifierProblem,
    "python": PythonProblem,
}


def _as_problem(given: object) -> object:
    """Chosen here, so that a fault is reported for the one kind that was meant and not for all."""
    if isinstance(given, str):
        return FormulaProblem(formula=given)
    if isinstance(given, dict):
        return choose(KINDS, given.get("kind", "formula"), "kind").model_validate(given)
    return given if isinstance(given, Problem) else FormulaProblem.model_validate(given)


AnyProblem = Annotated[
    FormulaProblem | QuadraticProblem | FamilyProblem | FitProblem | ClassifierProblem | PythonProblem,
    BeforeValidator(_as_problem),
]
