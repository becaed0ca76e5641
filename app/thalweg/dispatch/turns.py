"""One client's messages, for a host that may compute and reply only while it handles a call, as a notebook's kernel.

As in a `Session`, the newest request of each type replaces the older. The client calls again while any is unfinished.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from secrets import token_hex
from time import perf_counter
from typing import Any

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.dispatch.answers import Slice, advance, answer, refusal
from thalweg.dispatch.messages import parse
from thalweg.dispatch.requests import kind_of
from thalweg.dispatch.session import GRACE_SECONDS
from thalweg.protocol.kept_tables import with_tables
from thalweg.protocol.request import Request

# A cell that is run meanwhile waits about this long.
CALL_SECONDS = 0.025


@dataclass
class _Begun:
    message: Any
    slices: Iterator[Slice]
    # Of computing, since the time between calls may be a slow network's.
    grace: float


class Turns:
    def __init__(self) -> None:
        self._owner = token_hex(16)
        self._waiting: dict[type[Request], Any] = {}
        # The next to have a slice comes first.
        self._begun: dict[type[Request], _Begun] = {}

    @property
    def unfinished(self) -> bool:
        return bool(self._waiting or self._begun)

    def take(self, texts: Iterable[str]) -> list[bytes]:
        """Takes these messages, works for a moment, and gives the replies that are ready."""
        replies = []
        for text in texts:
            message = None
            try:
                message = parse(text)
                self._waiting[kind_of(message)] = message
            except InputError as error:
                replies.append(refusal(message, error))
        deadline, asked = perf_counter() + CALL_SECONDS, bool(self._waiting)
        while self.unfinished and perf_counter() < deadline:
            replies += self._advance()
            # In a drag, the next request would make the rest of these answers useless.
            if asked and not self._waiting and all(each.grace <= 0 for each in self._begun.values()):
                break
        return replies

    def _advance(self) -> list[bytes]:
        for kind in list(self._waiting):
            if kind not in self._begun or self._begun[kind].grace <= 0:
                message = self._waiting.pop(kind)
                self._begun[kind] = _Begun(message, self._answer(message), 0 if kind.background else GRACE_SECONDS)
        kind = min(self._begun, key=lambda each: each.background)
        work, started = self._begun.pop(kind), perf_counter()
        try:
            outcome = advance(work.slices)
        except KeyboardInterrupt:
            outcome = InputError(Text("The kernel was interrupted."))
        if isinstance(outcome, InputError):
            return [refusal(work.message, outcome)]
        work.grace = 0 if outcome.replies else work.grace - (perf_counter() - started)
        if not outcome.finished:
            self._begun[kind] = work
        return outcome.replies

    def _answer(self, message: Any) -> Iterator[Slice]:
        yield from answer(with_tables(message, self._owner) | {"owner": self._owner})
