"""The ways in which input is refused."""

from collections.abc import Iterable
from difflib import get_close_matches

from thalweg.core.text import Text


class InputError(Exception):
    """Something that the user gave cannot be used. `position` indexes the text that `field` names."""

    def __init__(self, message: Text, field: str | None = None, position: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.position = position


class TooLargeError(InputError):
    """The input is past one of the limits in `thalweg.core.limits`."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most like, for a "did you mean"."""
    by_lower = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower(), by_lower, n=1, cutoff=0)
    return by_lower[matches[0]] if matches else None
