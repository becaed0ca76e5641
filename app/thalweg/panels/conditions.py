"""What an inexact line search asks of a step, drawn over the slice."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from thalweg.core.marks import Probe
from thalweg.core.text import Text, number
from thalweg.core.vector import Array
from thalweg.geometry.shapes import Chart, FiniteRows, Shape, shape
from thalweg.numerics.line import Failure, Line
from thalweg.scene.view import Window

# The ends of intervals are found on a grid this fine, between the curve's samples.
FINE = 2000
# The Armijo line looks level if it falls by less than this share of the picture's height.
LEVEL = 0.05
NAMES: dict[Failure, Text] = {
    "no_value": Text("no value"),
    "decrease": Text("fails decrease"),
    "curvature": Text("fails curvature"),
}


@dataclass(frozen=True)
class Band:
    """The step sizes that meet a condition, as rows of a start and an end."""

    label: str
    intervals: FiniteRows


@dataclass(frozen=True)
class FailedTrial:
    """One that is off the scale or has no value lies at the window's edge. Those that crowd share one entry."""

    point: FiniteRows
    failure: Failure
    label: str


@dataclass(frozen=True)
class Conditions:
    """The last of the `bands` has the steps that meet every condition.

    Where the Armijo line would look level, `magnified` shows it again, as heights above f(p).
    """

    bands: list[Band]
    failed: list[FailedTrial]
    magnified: Chart | None
    remark: str


def conditions_of(
    line: Line, probe: Probe, failures: list[Failure | None], curve: Array, window: Window
) -> tuple[list[Shape], Conditions]:
    """`curve` has evenly spaced rows of t and f, and `failures` has what each trial failed."""
    (left, right, bottom, top), first, slope = window, line.start.value, line.start.slope
    c1 = line.c1 or 0.0
    drop = -c1 * slope * right
    shapes, magnified = [shape("line", "memory", [0, first, right, first - drop], Text("Armijo line"))], None
    if 1e-280 < drop < LEVEL * (top - bottom):
        wedge = shape("outline", "memory", [0, 0, right, -drop, right, 0], Text("too little"))
        magnified = Chart([wedge, shape("line", "truth", curve - [0, first])], (left, right, -1.05 * drop, 0.2 * drop))
    # Where f's values are mostly rounding, the search has gone by slopes, and the curve cannot show what passes.
    bands, slopes = _bands(line, curve) if top - bottom > 1000 * line.rounding else ([], [])
    return shapes + slopes, Conditions(
        bands, _failed(probe, failures, window), magnified, _remark(line, probe, failures)
    )


def _bands(line: Line, curve: Array) -> tuple[list[Band], list[Shape]]:
    """With the slopes that bound the first interval of the curvature condition."""
    t = np.linspace(0, curve[-1, 0], FINE)[1:]
    values, slope = np.interp(t, *curve.T), line.start.slope
    falls = values <= line.start.value + (line.c1 or 0.0) * slope * t
    named = {Text("sufficient decrease, c₁ = {value}", value=number(line.c1 or 0.0, 3)): falls}
    if line.c2 is None:
        return [Band(label, _intervals(t, holds)) for label, holds in named.items()], []
    slopes = np.interp(t, curve[:, 0], np.gradient(curve[:, 1], curve[1, 0] - curve[0, 0]))
    flat = np.abs(slopes) <= -line.c2 * slope
    named |= {Text("curvature, c₂ = {value}", value=number(line.c2, 3)): flat, Text("acceptable"): falls & flat}
    half, shapes = 0.05 * t[-1] * np.array([-1, 1]), list[Shape]()
    for i in np.flatnonzero(np.diff(flat))[:2]:
        ends = np.column_stack([t[i] + half, values[i] + np.copysign(line.c2 * slope, slopes[i]) * half])
        shapes.append(shape("line", "step", ends))
    return [Band(label, _intervals(t, holds)) for label, holds in named.items()], shapes


def _intervals(t: Array, holds: np.ndarray) -> Array:
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
    return np.column_stack([t[edges[:, 0]], t[edges[:, 1] - 1]])


def _failed(probe: Probe, failures: list[Failure | None], window: Window) -> list[FailedTrial]:
    """Each has its number, unless it crowds the next, and the last of each kind also says what it failed."""
    _, right, bottom, top = window
    inside = [0.98 * right, top - 0.05 * (top - bottom)]
    places = np.clip(np.nan_to_num(np.reshape(probe.trials, (-1, 2)), nan=top), [0, bottom], inside)
    last_of = {failure: index for index, failure in enumerate(failures)}
    failed, waiting = [], list[int]()
    for index, failure in enumerate(failures):
        if failure is None:
            continue
        waiting.append(index + 1)
        if failures[index + 1 : index + 2] == [failure]:
            gap = np.abs(places[index + 1] - places[waiting[0] - 1]) / [right, top - bottom]
            if gap.max() < 0.05:
                continue
        label = _ranges(waiting)
        if index == last_of[failure]:
            label = Text("{trials}: {failure}", trials=label, failure=NAMES[failure])
        failed.append(FailedTrial(places[[index]], failure, label))
        waiting = []
    return failed


def _ranges(numbers: list[int]) -> str:
    """1–3, 5."""
    runs = [[each for _, each in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _remark(line: Line, probe: Probe, failures: list[Failure | None]) -> str:
    """The numbers of the trial that was kept, or else of the latest."""
    if not probe.trials:
        return ""
    index = next((i for i, (t, _) in enumerate(probe.trials) if t == probe.chosen), len(probe.trials) - 1)
    (t, value), start = probe.trials[index], line.start
    if failures[index] == "no_value":
        return Text("At α = {size}, f has no value.", size=number(t, 3))
    if abs(value - start.value) <= line.rounding:
        return Text("The change in f is lost in rounding, so the search goes by the slope.")
    needed, change = number(-(line.c1 or 0.0) * t * start.slope, 3), number(abs(value - start.value), 3)
    words = {"size": number(t, 3), "needed": needed, "change": change}
    if value > start.value:
        return Text("At α = {size}, f must fall by {needed}, but it rises by {change}.", **words)
    decrease = Text("At α = {size}, f must fall by {needed}, and it falls by {change}.", **words)
    if line.c2 is None or not np.isfinite(slope := line.f.gradient(line.p + t * line.d) @ line.d):
        return decrease
    return Text(
        "{decrease} The slope’s size must be at most {most}, and is {size}.",
        decrease=decrease,
        most=number(-line.c2 * start.slope, 3),
        size=number(abs(float(slope)), 3),
    )
