"""A problem that names a Python function. A scene holds only the name, and never any code."""

from contextvars import ContextVar
from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import shortened
from thalweg.core.vector import Vector
from thalweg.problems.problem import Problem
from thalweg.problems.python.own import OwnObjective

_BY_NAME: dict[str, OwnObjective] = {}
# Where this is set, these take the place of the newest functions.
HELD_FUNCTIONS: ContextVar[dict[str, OwnObjective]] = ContextVar("held_functions")


def register(function: OwnObjective) -> "PythonProblem":
    """Let scenes name this function. It takes the place of an earlier one, as a notebook's cell does."""
    _BY_NAME[function.name] = function
    return PythonProblem(function=function.name)


def known_functions() -> dict[str, OwnObjective]:
    return dict(HELD_FUNCTIONS.get(_BY_NAME))


class PythonProblem(Problem):
    """A function that was passed to `thalweg.run` or `thalweg.serve` in this process."""

    kind: Literal["python"] = "python"
    function: str = Field(description="The function's name.")
    # Held on to, so that a result still shows its own function once the name has been given to another.
    _function: OwnObjective = PrivateAttr()

    @model_validator(mode="after")
    def _find_function(self) -> Self:
        if hasattr(self, "_function"):
            return self
        if self.function not in (known := known_functions()):
            message = Text(
                "No Python function “{name}” is loaded here. A scene holds only a function's name: "
                "whoever starts Thalweg must pass the function to thalweg.serve or thalweg.run.",
                name=shortened(self.function),
            )
            raise InputError(message, "function")
        self._function = known[self.function]
        return self

    def objective(self, seed: int = 0) -> OwnObjective:
        return self._function

    def usual_start(self, seed: int = 0) -> Vector:
        return self._function.start.copy()

    def notes(self) -> list[Text]:
        return [*self._function.notes]

    def latex(self) -> str:
        names = self._function.variables
        shown = (
            ", ".join(map(_upright, names))
            if len(names) <= 4
            else rf"{_indexed(names[0])}, \ldots, {_indexed(names[-1])}"
        )
        return f"{_upright(self.function)}({shown})"


def _indexed(name: str) -> str:
    return f"x_{{{name[1:]}}}" if name[0] == "x" and name[1:].isdigit() else _upright(name)


def _upright(name: str) -> str:
    return name if len(name) == 1 and name != "_" else rf"\text{{{name}}}"
