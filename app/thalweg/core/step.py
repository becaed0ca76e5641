"""What a method hands to the driver."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from thalweg.core.marks import Mark
from thalweg.core.objective import Objective
from thalweg.core.term import Equation
from thalweg.core.text import Text
from thalweg.core.vector import Vector


@dataclass(frozen=True)
class Explanation:
    """Why a step went where it did. `inner` holds its parts in order, such as line-search trials.

    `minimised` is the function that the step works on, where that is not f itself, such as f with a penalty.
    """

    summary: Text
    marks: Sequence[Mark] = ()
    rule: Sequence[Equation] = ()
    inner: Sequence[Callable[[], Explanation]] = ()
    minimised: Objective | None = None


@dataclass(slots=True)
class Step:
    """The next point. `explain` is called only for the step that somebody looks at.

    An `idle` step stays where it is on purpose, as after a rejected trial, and is not taken for a stall.
    A step is `passing` if the rule that made it is still to change, so that coming back to a point is no cycle.
    `columns` are the numbers that led to it, by name, such as `alpha`.
    """

    point: Vector
    explain: Callable[[], Explanation] | None = None
    idle: bool = False
    inner_steps: int = 0
    passing: bool = False
    columns: Mapping[str, float] | None = None
