"""What the experiments share: slices, progress, cancelling and resuming."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from time import perf_counter
from typing import Literal

from thalweg.experiments.trials import TrialLog
from thalweg.protocol.request import Job, Request
from thalweg.protocol.slices import SLICE_SECONDS, Sliced

# Reports come quickly while the picture changes most, and then seldom enough to cost the page nothing.
FIRST_REPORT_SECONDS = 0.04
LONGEST_REPORT_SECONDS = 0.3
# A panel that is left open must not keep the server busy for ever.
PAUSE_AFTER_SECONDS = 60.0


@dataclass(frozen=True)
class Progress:
    """`share` is 1 only when all is done. `notes` covers the runs from `first` on, out of `runs` so far."""

    share: float
    runs: int
    first: int
    notes: str
    type: Literal["progress"] = "progress"


class Study(ABC):
    """An experiment under way. It goes from coarse to fine, so its findings are worth showing at any moment."""

    # Roughly how much is done, below 1.
    share = 0.0

    @abstractmethod
    def work(self, trials: TrialLog) -> Sliced[None]: ...

    @abstractmethod
    def findings(self) -> object:
        """The reply that holds everything so far."""


class ExperimentRequest(Request):
    """Pauses by itself after a minute. Asked again with the `notes` of its reports, it goes on from there.

    A newer request replaces an older one of its type, so a `cancelled` one, which does nothing, stops the work.
    """

    background = True

    cancelled: bool = False
    notes: tuple[str, ...] = ()

    @abstractmethod
    def study(self) -> Study: ...

    def answer(self) -> Job:
        if self.cancelled:
            return
        study, trials = self.study(), TrialLog(self.notes)

        def report(share: float) -> list[object]:
            return [study.findings(), Progress(share, trials.count, *trials.take_notes())]

        began = perf_counter()
        spent, pause, due = 0.0, FIRST_REPORT_SECONDS, began + FIRST_REPORT_SECONDS
        for _ in study.work(trials):
            if (now := perf_counter()) < began + SLICE_SECONDS:
                continue
            spent += 0 if trials.replaying else now - began
            if spent > PAUSE_AFTER_SECONDS:
                yield report(study.share)
                return
            if now < due or trials.replaying:
                yield ()
            else:
                pause = min(1.5 * pause, LONGEST_REPORT_SECONDS)
                due = now + pause
                yield report(study.share)
            began = perf_counter()
        yield report(1.0)
