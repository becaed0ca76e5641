"""Every request and every reply, found by looking through this package. The page's types are made from them."""

from dataclasses import dataclass, is_dataclass
from importlib import import_module
from pkgutil import walk_packages
from typing import Any, Literal

from thalweg import views
from thalweg.core.errors import InputError
from thalweg.core.model import choose, validate
from thalweg.core.text import Text
from thalweg.views.kept_tables import with_tables
from thalweg.views.request import Request

# What any message may say about its replies, beside the request.
ENVELOPE = ("id", "language")

_MODULES = [import_module(module.name) for module in walk_packages(views.__path__, f"{views.__name__}.")]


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


def _typed() -> list[Any]:
    """The classes of this package that have a `type`, which is how a message names itself."""
    classes = (each for module in _MODULES for each in vars(module).values() if isinstance(each, type))
    return [each for each in dict.fromkeys(classes) if "type" in getattr(each, "__annotations__", ())]


REQUESTS: dict[str, type[Request]] = {
    each.model_fields["type"].default: each for each in _typed() if issubclass(each, Request)
}
REPLIES: list[type] = [each for each in _typed() if is_dataclass(each) and isinstance(each, type)]


def kind_of(message: object) -> type[Request]:
    if not isinstance(message, dict):
        raise InputError(Text("A message is a JSON object with a “type”."))
    return choose(REQUESTS, message.get("type"), "type")


def read_request(message: dict[str, object]) -> Request:
    kind = kind_of(message)
    return validate(kind, with_tables({name: value for name, value in message.items() if name not in ENVELOPE}))
