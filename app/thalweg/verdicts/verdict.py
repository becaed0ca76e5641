"""How a run ended, in a word and in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from thalweg.core.text import Text, number, step_count
from thalweg.core.vector import Vector
from thalweg.verdicts.finding import Finding

POINTS = {
    "minimum": Text("a minimum"),
    "saddle": Text("a saddle point"),
    "maximum": Text("a maximum"),
    "flat": Text("a flat point"),
}


@dataclass(frozen=True)
class Verdict:
    kind: Literal[
        "minimum", "saddle", "maximum", "flat", "diverged", "undefined", "stalled", "cycle", "limit", "infeasible"
    ]
    message: str
    # Not a field, so that it stays out of the JSON of a run without constraints.
    multipliers: ClassVar[Sequence[float | None]] = ()


@dataclass(frozen=True)
class ConstrainedVerdict(Verdict):
    """It has a multiplier for each link of the constraints, which is None where there is no such number."""

    multipliers: list[float | None]  # type: ignore[misc]


def _when(steps: int) -> Text:
    return Text("after {steps}", steps=step_count(steps)) if steps else Text("at the start")


def _place(coordinates: list[str], names: Sequence[str] | None) -> Text:
    if not coordinates:
        return Text("")
    point = ", ".join(map("{} = {}".format, names, coordinates) if names else coordinates)
    return Text(" at {point}", point=point if len(coordinates) == 1 else f"({point})")


def reached(found: Finding, steps: int, coordinates: list[str], names: Sequence[str] | None) -> Verdict:
    kind = found.kind
    point = Text("a kink") if found.kink and kind == "flat" else POINTS[kind]
    parts = {"point": point, "place": _place(coordinates, names)}
    if steps == 0:
        message = Text("Started on {point}{place}.", **parts)
    elif kind == "minimum":
        message = Text("Reached {point}{place} in {steps}.", steps=step_count(steps), **parts)
    else:
        message = Text("Stopped on {point}{place} after {steps}.", steps=step_count(steps), **parts)
    if found.kink and kind == "flat":
        message = Text("{ending} Other points nearby are as low, and none is lower.", ending=message)
    elif found.kink:
        message = Text("{ending} It is a kink, from which f rises in every direction.", ending=message)
    elif kind == "flat":
        message = Text("{ending} The curvature there cannot tell whether it is a minimum.", ending=message)
    return Verdict(kind, message)


def with_zeros(ending: Verdict, point: Vector, names: Sequence[str]) -> Verdict:
    """`ending`, on a kink of the regulariser."""
    zeros = [name for name, x in zip(names, point.tolist(), strict=True) if x == 0]
    if not zeros:
        return ending
    held = Text("{count} of the {size} coordinates", count=len(zeros), size=len(names)) if zeros[4:] else _few(zeros)
    return replace(
        ending, message=Text("{ending} The regulariser holds {held} at 0.", ending=ending.message, held=held)
    )


def of_negative(ending: Verdict, value: str) -> Verdict:
    """For a formula that is to be maximised. The kind stays that of f."""
    sentences = {
        "minimum": Text("f is minus the formula, so the formula has a maximum of {value} there.", value=value),
        "maximum": Text("f is minus the formula, so the formula has a minimum of {value} there.", value=value),
    }
    other = Text("f is minus the formula, whose value there is {value}.", value=value)
    return Verdict(ending.kind, Text("{ending} {more}", ending=ending.message, more=sentences.get(ending.kind, other)))


def constrained(ending: Verdict, names: Sequence[str], multipliers: Vector | None, kink: bool) -> Verdict:
    """`ending`, on a point that has been reached, with what the constraints do there."""
    if kink:
        kinked = Text("{ending} It is a kink, from which f rises in every feasible direction.", ending=ending.message)
        ending = replace(ending, message=kinked)
    if multipliers is None:
        cusp = Text("{ending} It is a cusp of the feasible set, where there are no multipliers.", ending=ending.message)
        return ConstrainedVerdict(ending.kind, ending.message if kink else cusp, [None] * len(names))
    values = (multipliers + 0.0).tolist()
    binding = [f"{name} (λ = {number(value)})" for name, value in zip(names, values, strict=True) if value]
    if not binding:
        return ConstrainedVerdict(ending.kind, Text("{ending} Every multiplier is 0.", ending=ending.message), values)
    return ConstrainedVerdict(
        ending.kind, Text("{ending} Binding: {names}.", ending=ending.message, names=_few(binding)), values
    )


def on_steep_edge(ending: Verdict, count: int) -> Verdict:
    message = Text(
        "{ending} f rises from the edge with an infinite slope, so it has no multiplier.", ending=ending.message
    )
    return ConstrainedVerdict(ending.kind, message, [None] * count)


def infeasible(ending: Verdict, names: Sequence[str]) -> Verdict:
    return Verdict(
        "infeasible", Text("{ending} The last point violates {names}.", ending=ending.message, names=_few(names))
    )


def ignored(ending: Verdict, method: str) -> Verdict:
    message = Text("{method} ignored the constraints. {ending}", method=method, ending=ending.message)
    return replace(ending, message=message)


def _few(names: Sequence[str]) -> str:
    return ", ".join([*names[:3], "…"] if len(names) > 4 else names)


def stopped(steps: int) -> Verdict:
    return Verdict("stalled", Text("Stopped {when}.", when=_when(steps)))


def diverged(steps: int, falling: bool) -> Verdict:
    if falling:
        return Verdict("diverged", Text("Ran away {when}, with f still falling.", when=_when(steps)))
    return Verdict("diverged", Text("Ran away {when}.", when=_when(steps)))


def bottomless(steps: int) -> Verdict:
    return Verdict("diverged", Text("Stopped {when}, where f falls without bound.", when=_when(steps)))


def endless_slope(steps: int) -> Verdict:
    return Verdict("diverged", Text("Stopped {when}, on a slope where f falls without bound.", when=_when(steps)))


def endless_tail(steps: int) -> Verdict:
    message = Text("Ran away {when}, down a tail whose slope is now lost in rounding.", when=_when(steps))
    return Verdict("diverged", message)


def undefined(steps: int, reason: Text) -> Verdict:
    return Verdict("undefined", Text("Stopped {when}, where {reason}.", when=_when(steps), reason=reason))


def stalled(steps: int, reason: Text) -> Verdict:
    return Verdict("stalled", Text("Stalled {when}: {reason}.", when=_when(steps), reason=reason))


def on_break(steps: int, which: Literal["kink", "jump"]) -> Verdict:
    if which == "jump":
        return stalled(steps, Text("it stands where f jumps"))
    return stalled(steps, Text("it stands on a kink, where there is no gradient to judge by"))


def edge(steps: int) -> Verdict:
    return stalled(steps, Text("it stands at the edge of the region where f has a value"))


def plateau(steps: int) -> Verdict:
    return stalled(steps, Text("it stands on a plateau whose slope is lost in rounding"))


def cycle(steps: int, period: int) -> Verdict:
    message = Text("Goes round the same {period} points; stopped {when}.", period=period, when=_when(steps))
    return Verdict("cycle", message)


def out_of_steps(steps: int) -> Verdict:
    if steps == 0:
        return Verdict("limit", Text("Took no steps; the start is not stationary."))
    return Verdict("limit", Text("Stopped after {steps}, still moving.", steps=step_count(steps)))


def above_start(ending: Verdict) -> Verdict:
    return Verdict(ending.kind, Text("{ending} f is higher than at the start.", ending=ending.message))


def within_tolerance(judged: Verdict, steps: int, residual: float, tolerance: float, of_kkt: bool = False) -> Verdict:
    """A small gradient shows nothing about the point, so only what the judge has found out is said of it."""
    sizes = {"norm": number(residual, 3), "limit": number(tolerance)}
    met = Text("‖g‖ = {norm} is within the tolerance of {limit}", **sizes)
    if of_kkt:
        met = Text("KKT residual = {norm} is within the tolerance of {limit}", **sizes)
    # The residual allows for a violation.
    if judged.kind not in ("limit", "diverged") and not (of_kkt and judged.kind == "infeasible"):
        return replace(judged, message=Text("{ending} {met}.", ending=judged.message, met=met))
    message = Text("Stopped {when}: {met}. That alone does not show a minimum.", when=_when(steps), met=met)
    return replace(judged, kind="limit", message=message)


def interrupted(steps: int) -> Verdict:
    return Verdict("limit", Text("Interrupted {when}.", when=_when(steps)))


def out_of_time(steps: int) -> Verdict:
    return Verdict("limit", Text("Ran out of time after {steps}, still moving.", steps=step_count(steps)))
