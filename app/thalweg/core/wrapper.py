"""An objective that forwards to another."""

from abc import update_abstractmethods
from operator import methodcaller
from typing import Any

from thalweg.core.objective import Objective


class Wrapper(Objective):
    """Whatever a subclass leaves undefined is the inner objective's, so a new ability is added to `Objective` alone."""

    value: Any
    gradient: Any
    hessian: Any

    def __init__(self, objective: Objective) -> None:
        self.objective = objective

    def forward(self, name: str) -> Any:
        return getattr(self.objective, name)


# These keep their defaults, which go through the wrapper's own `product` and `value`.
_DERIVED = {"multiplier", "values", "on_plane", "sketch"}

for _name in {*vars(Objective), *Objective.__annotations__} - _DERIVED:
    if not _name.startswith("_"):
        setattr(Wrapper, _name, property(methodcaller("forward", _name)))
update_abstractmethods(Wrapper)
