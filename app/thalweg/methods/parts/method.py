"""What a method is, and the list of those that exist."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, SerializeAsAny, WithJsonSchema

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.model import Model, choose
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.text import Text
from thalweg.core.vector import Vector

_BY_NAME: dict[str, type["Method"]] = {}


class Method(Model):
    """Mathematics and nothing else: the driver stops and judges, `f` counts, and the page draws the marks.

    The fields are the options, and the page builds its form from them. A subclass that gives `method` a
    default is known by that name.
    """

    title: ClassVar[str]
    # Its place in lists, which follow the order in which methods are taught.
    rank: ClassVar[int] = 1000
    needs_gradient: ClassVar[bool] = True
    needs_matrix: ClassVar[bool] = False
    fits_only: ClassVar[bool] = False

    method: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if "method" in cls.__annotations__:
            _BY_NAME[cls.model_fields["method"].default] = cls

    @abstractmethod
    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        """The steps from p, without end. Raises `Stuck` where there is no next one."""

    def forms_matrix(self) -> bool:
        """`needs_matrix`, for these options."""
        return self.needs_matrix

    def check(self, f: Objective) -> None:
        """Raise `InputError` if this method, with these options, cannot run on f."""
        if self.fits_only and not f.fits_data:
            raise InputError(Text("{method} needs a fit to data.", method=self.title), "method")
        size = len(f.variables)
        if self.forms_matrix() and size > limits.MATRIX_DIMENSIONS:
            message = Text(
                "{method} needs an n × n matrix, which in {size} dimensions has {entries} entries and takes "
                "{megabytes} MB. The limit is {limit} dimensions; Hessian-free has none.",
                method=self.title,
                size=f"{size:,}",
                entries=f"{size**2:,}",
                megabytes=f"{8 * size**2 / 1e6:,.0f}",
                limit=f"{limits.MATRIX_DIMENSIONS:,}",
            )
            raise TooLargeError(message, "method")

    def settled(self, f: Objective, p: Vector, steps: int) -> Self:
        """This method with the options filled in that are chosen from the problem. It costs the run nothing."""
        return self


def explanation_of(step: Step) -> Explanation:
    """For those that add to a step's explanation, which a user's own method may lack."""
    return step.explain() if step.explain else Explanation(Text(""))


def known_methods() -> dict[str, type[Method]]:
    return dict(sorted(_BY_NAME.items(), key=lambda item: item[1].rank))


def _as_method(given: object) -> object:
    if isinstance(given, str):
        given = {"method": given}
    if not isinstance(given, dict):
        return given
    return choose(known_methods(), given.get("method"), "method").model_validate(given)


# A field that holds any method, given as an object, a dict or a name.
AnyMethod = Annotated[
    SerializeAsAny[Method],
    BeforeValidator(_as_method),
    WithJsonSchema(
        {
            "type": "object",
            "format": "method",
            "description": "A method and its options. GET /api/catalogue has the schema of each.",
            "properties": {"method": {"type": "string"}},
            "required": ["method"],
            "additionalProperties": True,
        }
    ),
]
