"""How a run ended, in a word and in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from thalweg.core.text import Text, number, step_count
from thalweg.core.vector import Vector
from thalweg.verdicts.curvature import Kind

_POINTS = {
    "minimum": Text("a minimum"),
    "saddle": Text("a saddle point"),
    "maximum": Text("a maximum"),
    "flat": Text("a flat point"),
}


@dataclass(frozen=True)
class Verdict:
    kind: Literal["minimum", "saddle", "maximum", "flat", "diverged", "undefined", "stalled", "cycle", "limit"]
    message: str


def _when(steps: int) -> Text:
    return Text("after {steps}", steps=step_count(steps)) if steps else Text("at the start")


def _place(p: Vector, sizes: Vector, names: Sequence[str] | None) -> Text:
    if len(p) > 4:
        return Text("")
    # Digits below the stopping tolerance are noise.
    pairs = zip(p.tolist(), sizes.tolist(), strict=True)
    numbers = [number(0.0 if abs(x) < 1e-6 * size else x, 5) for x, size in pairs]
    coordinates = ", ".join(map("{} = {}".format, names, numbers) if names else numbers)
    return Text(" at {point}", point=coordinates if len(p) == 1 else f"({coordinates})")


def stationary(kind: Kind, p: Vector, sizes: Vector, steps: int, names: Sequence[str] | None) -> Verdict:
    parts = {"point": _POINTS[kind], "place": _place(p, sizes, names)}
    if steps == 0:
        message = Text("Started on {point}{place}.", **parts)
    elif kind == "minimum":
        message = Text("Reached {point}{place} in {steps}.", steps=step_count(steps), **parts)
    else:
        message = Text("Stopped on {point}{place} after {steps}.", steps=step_count(steps), **parts)
    if kind == "flat":
        message = Text("{ending} The curvature there cannot tell whether it is a minimum.", ending=message)
    return Verdict(kind, message)


def diverged(steps: int, falling: bool) -> Verdict:
    if falling:
        return Verdict("diverged", Text("Ran away {when}, with f still falling.", when=_when(steps)))
    return Verdict("diverged", Text("Ran away {when}.", when=_when(steps)))


def bottomless(steps: int) -> Verdict:
    return Verdict("diverged", Text("Stopped {when}, where f falls without bound.", when=_when(steps)))


def endless_slope(steps: int) -> Verdict:
    return Verdict("diverged", Text("Stopped {when}, on a slope where f falls without bound.", when=_when(steps)))


def endless_tail(steps: int) -> Verdict:
    message = Text("Ran away {when}, down a tail whose slope is now too small to hold in a number.", when=_when(steps))
    return Verdict("diverged", message)


def undefined(steps: int, reason: Text) -> Verdict:
    return Verdict("undefined", Text("Stopped {when}, where {reason}.", when=_when(steps), reason=reason))


def stalled(steps: int, reason: Text) -> Verdict:
    return Verdict("stalled", Text("Stalled {when}: {reason}.", when=_when(steps), reason=reason))


def kink(steps: int) -> Verdict:
    return stalled(steps, Text("it stands on a kink, where there is no gradient to judge by"))


def edge(steps: int) -> Verdict:
    return stalled(steps, Text("it stands at the edge of the region where f has a value"))


def plateau(steps: int) -> Verdict:
    return stalled(steps, Text("it stands on a plateau whose slope is too small to hold in a number"))


def cycle(steps: int, period: int) -> Verdict:
    message = Text("Goes round the same {period} points; stopped {when}.", period=period, when=_when(steps))
    return Verdict("cycle", message)


def out_of_steps(steps: int) -> Verdict:
    if steps == 0:
        return Verdict("limit", Text("Took no steps; the start is not stationary."))
    return Verdict("limit", Text("Stopped after {steps}, still moving.", steps=step_count(steps)))


def above_start(ending: Verdict) -> Verdict:
    return Verdict(ending.kind, Text("{ending} f is higher than at the start.", ending=ending.message))


def out_of_time(steps: int) -> Verdict:
    return Verdict("limit", Text("Ran out of time after {steps}, still moving.", steps=step_count(steps)))
