"""What every kind of problem offers."""

from abc import abstractmethod
from typing import Annotated, Self

from pydantic import BeforeValidator, Field

from thalweg.core import limits
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.validation import Model
from thalweg.core.vector import Vector

ConstraintTexts = Annotated[
    tuple[str, ...],
    Field(max_length=limits.CONSTRAINTS, description="Comparisons that must hold, such as x^2 + y^2 <= 1."),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


class Problem(Model):
    """A description of an objective, as a scene stores it. Subclasses name their `kind` and add their fields."""

    kind: str

    @abstractmethod
    def objective(self, seed: int = 0) -> Objective:
        """The function itself, less any regulariser. Raises `InputError`, with a field such as `problem.formula`."""

    @abstractmethod
    def latex(self) -> str:
        """What was understood, such as `f(x, y) = x^{2} + 10 y^{2}`."""

    def usual_start(self, seed: int = 0) -> Vector | None:
        """The start for a scene that gives none, where this kind of problem has one."""
        return None

    def parameter_values(self) -> dict[str, float]:
        """The named constants that get a slider, defaults included."""
        return {}

    def notes(self) -> list[Text]:
        """How the input was read, wherever that took a guess. They are shown beside every result."""
        return []

    def for_sharing(self) -> Self:
        """A problem with the same runs, without any of the user's input that they do not depend on."""
        return self
