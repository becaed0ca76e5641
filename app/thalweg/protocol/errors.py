"""How an error looks as a reply."""

from dataclasses import dataclass
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text

# The field of a fault by which a client knows that it may simply ask again.
BUSY = "server"


class BusyError(InputError):
    def __init__(self, message: Text | None = None) -> None:
        super().__init__(message or Text("The server is too busy. Try again in a moment."), BUSY)


@dataclass(frozen=True)
class Fault:
    """`position` is the index of the offending character in the text that `field` names."""

    message: str
    field: str | None = None
    position: int | None = None

    @classmethod
    def of(cls, error: InputError) -> "Fault":
        # A request wraps its scene, but the user knows only the scene.
        field = error.field and error.field.removeprefix("scene.")
        return cls(error.message, field, error.position)


@dataclass(frozen=True)
class Refusal:
    error: Fault
    type: Literal["error"] = "error"
