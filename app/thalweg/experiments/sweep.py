"""What a method costs against one of its options."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text, rounded
from thalweg.experiments.experiment import ExperimentRequest, Study
from thalweg.experiments.options import NumericOption, numeric_options, with_option
from thalweg.experiments.trials import Ending, Outcome, TrialLog, to_arrival
from thalweg.methods.base.method import Method
from thalweg.protocol.request import RunnableScene
from thalweg.protocol.slices import Sliced
from thalweg.runs.driver import driver_for
from thalweg.scene.scene import Scene

MOST_VALUES = 100
# Shares of the range, in an order that shows the whole shape soonest.
FIRST_PLACES = (0.5, 1, 0.75, 0.25, 0, 0.625, 0.375, 0.875, 0.125)
# With a scene's usual 500 steps, the slow side of most curves would be missing.
LEAST_STEPS = 10_000


@dataclass(frozen=True)
class Setting:
    """One value of the option. `cost` is in gradients."""

    value: float
    ending: Ending
    steps: int
    cost: float


@dataclass(frozen=True)
class Sweep:
    """`settings` are in rising order. `offered` names all that could be swept.

    `largest` is the largest value that converges, if a larger one was tried.
    """

    option: NumericOption
    offered: list[str]
    settings: list[Setting]
    largest: float | None
    most_steps: int
    type: Literal["sweep"] = "sweep"


class SweepRequest(ExperimentRequest):
    """For the scene's first method. Where it has no such `option`, its first is taken."""

    type: Literal["sweep"] = "sweep"
    scene: RunnableScene
    option: str | None = None

    def study(self) -> Study:
        scene = self.scene
        if not scene.methods:
            raise InputError(Text("Add a method to try its options."), "methods")
        method = scene.methods[0]
        offered = numeric_options(_settled(scene, method), scene.objective.row_count > 0)
        if not offered:
            message = Text("{method} has no number to tune. Choose a method that has one.", method=method.title)
            raise InputError(message, "methods")
        return SweepStudy(
            scene, next((option for option in offered if option.name == self.option), offered[0]), offered
        )


def _settled(scene: Scene, method: Method) -> Method:
    """With the choices that the scene's own run would make."""
    return method.settled(scene.objective, scene.start_of(method), scene.stop.max_steps)


class SweepStudy(Study):
    def __init__(self, scene: Scene, option: NumericOption, offered: list[NumericOption]) -> None:
        self._scene, self._option, self._offered = scene, option, offered
        self._most_steps = max(scene.stop.max_steps, LEAST_STEPS)
        self._settings: dict[float, Setting] = {}
        self._asked: set[float] = set()

    def work(self, trials: TrialLog) -> Sliced[None]:
        low, high = self._scaled(self._option.low), self._scaled(self._option.high)
        for place in FIRST_PLACES:
            yield from self._try(trials, self._value_at(low + place * (high - low)))
        while len(self._asked) < MOST_VALUES and (value := self._most_telling()) is not None:
            yield from self._try(trials, value)

    def _try(self, trials: TrialLog, value: float) -> Sliced[None]:
        if value in self._asked:
            return
        self.share = len(self._asked) / MOST_VALUES
        self._asked.add(value)
        try:
            method = with_option(self._scene.methods[0], self._option.name, value)
        except InputError:
            return  # A range may reach past what the option takes.
        outcome = yield from trials.run(partial(self._run, method))
        self._settings[value] = Setting(value, outcome.ending, int(outcome.steps), outcome.cost)

    def _run(self, method: Method) -> Sliced[Outcome]:
        scene, f = self._scene, self._scene.objective
        return to_arrival(f, driver_for(f, _settled(scene, method), scene.start_of(method), self._most_steps))

    def _scaled(self, value: float) -> float:
        return math.log(value) if self._option.log else value

    def _value_at(self, scaled: float) -> float:
        """Short enough to be typed again."""
        value = math.exp(scaled) if self._option.log else scaled
        return round(value) if self._option.whole else rounded(value, 3 if self._option.log else 4)

    def _most_telling(self) -> float | None:
        """The middle of the gap in which there is most to learn: at a change of ending, or near the best."""
        settings = self._in_order()
        best = min((max(each.cost, 1) for each in settings if each.ending == "arrived"), default=1)
        gaps, largest = [], self._largest()
        for first, second in pairwise(settings):
            low, high = self._scaled(first.value), self._scaled(second.value)
            if (middle := self._value_at((low + high) / 2)) in self._asked:
                continue
            if first.value == largest:
                interest = 1e4  # This edge is marked, so it is found to the last digit that is shown.
            elif first.ending != second.ending:
                interest = 20.0
            elif first.ending == "arrived":
                cheaper, dearer = sorted((max(first.cost, 1), max(second.cost, 1)))
                interest = 1 + 3 * best / cheaper + 4 * math.log(dearer / cheaper)
            else:
                interest = 0.2
            gaps.append((interest * (high - low), middle))
        return max(gaps)[1] if gaps else None

    def _in_order(self) -> list[Setting]:
        return [self._settings[value] for value in sorted(self._settings)]

    def _largest(self) -> float | None:
        arrived = [each.value for each in self._settings.values() if each.ending == "arrived"]
        return max(arrived) if arrived and max(arrived) < max(self._settings) else None

    def findings(self) -> Sweep:
        offered = [option.name for option in self._offered]
        return Sweep(self._option, offered, self._in_order(), self._largest(), self._most_steps)
