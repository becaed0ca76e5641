"""The refusal that only a server gives, and how any refusal looks over HTTP."""

from dataclasses import dataclass

from starlette.responses import Response

from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.protocol.errors import Fault
from thalweg.runs.result import to_json

# The field of a fault by which a client knows that it may simply ask again.
BUSY = "server"


class BusyError(InputError):
    def __init__(self, message: Text | None = None) -> None:
        super().__init__(message or Text("The server is too busy. Try again in a moment."), BUSY)


@dataclass(frozen=True)
class Refused:
    error: Fault


def refusing(error: Exception) -> Response:
    assert isinstance(error, InputError)
    body = to_json(Refused(Fault.of(error)))
    if isinstance(error, BusyError):
        return Response(body, 503, {"Retry-After": "1"}, "application/json")
    return Response(body, 413 if isinstance(error, TooLargeError) else 422, media_type="application/json")
