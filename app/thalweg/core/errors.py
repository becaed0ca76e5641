"""The ways in which input is refused, and in which a method gives up."""

from collections.abc import Iterable
from difflib import get_close_matches

from thalweg.core.text import Text


class InputError(ValueError):
    """Something that the user gave cannot be used. `position` indexes the text that `field` names."""

    def __init__(self, message: Text, field: str | None = None, position: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.position = position


class TooLargeError(InputError):
    """The input is past one of the limits in `thalweg.core.limits`."""


class Stuck(Exception):
    """A method has no next step. It gives the reason; the driver gives the verdict."""

    def __init__(self, reason: Text) -> None:
        super().__init__(reason)
        self.reason = reason


class NoDerivative(Stuck):
    """A derivative that the method needs has no value where it stands."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most like, for a "did you mean"."""
    by_lower = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower(), by_lower, n=1, cutoff=0)
    return by_lower[matches[0]] if matches else None
