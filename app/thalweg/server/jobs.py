"""The answers that are under way in one process."""

import logging
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.server.answers import Slice
from thalweg.server.refusals import BusyError

log = logging.getLogger("thalweg")

Work: TypeAlias = Callable[[Any], Iterator[Slice]]
# The work and its message, which come with a job's first order only.
Beginning: TypeAlias = tuple[Work, Any] | None


class Order(NamedTuple):
    """Take job `number` on until it ends or `seconds` are up."""

    number: int
    seconds: float
    beginning: Beginning
    abandoned: list[int]


class Jobs:
    def __init__(self) -> None:
        self._under_way: dict[int, Iterator[Slice]] = {}

    def drop(self, number: int) -> None:
        self._under_way.pop(number, None)

    def obey(self, order: Order, *, eager: bool = False) -> Slice | InputError:
        """With `eager`, the first replies end the slice."""
        for number in order.abandoned:
            self.drop(number)
        if order.beginning is not None:
            work, message = order.beginning
            self._under_way[order.number] = work(message)
        if order.number not in self._under_way:
            # This process has taken the place of the one that began the job.
            return BusyError()
        deadline = perf_counter() + order.seconds
        replies: list[bytes] = []
        try:
            with np.errstate(all="ignore"):
                for latest in self._under_way[order.number]:
                    replies += latest.replies
                    if latest.finished or (eager and replies) or perf_counter() >= deadline:
                        break
        except InputError as error:
            # Its frames refer back to it, which would keep the message until the garbage collector's next round.
            return error.with_traceback(None)
        except OverflowError:
            # Python's floats raise this where NumPy's give infinity.
            return InputError(Text("The numbers in this scene are too large to work with."))
        except MemoryError:
            return TooLargeError(Text("The server has too little memory for this."))
        except Exception:
            # A fault of ours must not cost the user the connection.
            log.exception("A request failed")
            return InputError(Text("Thalweg failed on this request. The server's log has the details."))
        return Slice(replies, latest.finished)
