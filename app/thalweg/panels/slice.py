"""f along the line that a step follows."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.marks import Arrow, Probe
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, norm
from thalweg.geometry.current_step import CurrentStep
from thalweg.geometry.map_plane import UNNAMED
from thalweg.geometry.shapes import Chart, shape
from thalweg.numerics.line import Failure, Line
from thalweg.panels.conditions import Conditions, conditions_of
from thalweg.panels.landscape import curve_of
from thalweg.scene.plane import Plane

SAMPLES = 160
NUMBERED_TRIALS = 9


@dataclass(frozen=True)
class SliceChart(Chart):
    """`outside` holds the stretches of the line on which an inequality fails."""

    conditions: Conditions | None
    outside: list[tuple[float, float]]


def _line(current: CurrentStep) -> Probe | None:
    """The search if there was one, and else the move itself, with t = 1 at its end."""
    if probe := next(current.marks(Probe), None):
        return probe
    moves = [(arrow.start, arrow.end) for arrow in current.marks(Arrow) if arrow.role in ("step", "aside")]
    if current.following is not None and not current.inner and norm(current.following - current.p) > 0:
        moves.append((current.p, current.following))
    return Probe(moves[-1][0], moves[-1][1] - moves[-1][0], [], chosen=1.0) if moves else None


def slice_chart(current: CurrentStep) -> Generator[tuple[()], None, SliceChart | None]:
    line = _line(current)
    if line is None or not 0 < norm(line.direction) < 1e100:
        return None
    f, origin, d = current.f, line.origin, line.direction
    # The same frame for every trial of a search, so that they can be compared.
    whole = next((mark for mark in current.whole.marks if isinstance(mark, Probe) and line.trials), line)
    chosen, inexact = whole.chosen or 1.0, bool(line.sufficient_decrease)
    farthest = max((t / chosen for t, _ in whole.trials), default=1.0)
    ends = sorted(chosen * min(max(2.2, 1.1 * farthest), 4.5 if inexact else 9.0) * np.array([-0.08, 1.0]))
    t = np.linspace(ends[0], ends[1], SAMPLES)
    curve = yield from curve_of(f, Plane(origin, np.array([d, 0 * d]), UNNAMED), t)
    first, last = f.value(origin), f.value(origin + chosen * d)
    if not np.isfinite(first):
        return None
    shapes = [shape("line", "truth", curve)]
    # The model stays frozen at p, also for a leg that starts elsewhere.
    offset, Hd = origin - current.p, current.multiply(d)
    base = current.value + dot(offset, current.g + current.multiply(offset) / 2)
    model = base + t * (dot(current.g, d) + dot(offset, Hd) + t * dot(d, Hd) / 2)
    shapes.append(shape("line", "model", np.column_stack([t, model]), Text("model")))
    # Without the points that were added beside a pole, which would flatten all else.
    sampled = curve[np.isin(curve[:, 0], t)]
    lowest = float(np.nanmin([first, last, *sampled[sampled[:, 0] * chosen >= 0, 1]]))
    highest = float(np.nanmax([first, last]))
    depth = highest - lowest or abs(highest) or 1.0
    if not 0 < depth < 1e300:
        return None
    if not inexact:
        lowest = max(min(lowest, float(np.nanmin([lowest, *model[t / chosen <= 1.5]]))), lowest - depth)
    window = (ends[0], ends[1], lowest - 0.15 * depth, highest + 0.6 * depth)
    searched, conditions = Line(f, origin, d), None
    failures: list[Failure | None] = [None] * len(line.trials)
    if line.trials and chosen > 0 and 1e-280 < -(slope := searched.start.slope) < 1e280:
        reach = min(ends[1], (window[2] - first) / slope)
        shapes.append(shape("line", "gradient", [0, first, reach, first + reach * slope], Text("tangent")))
        if inexact:
            searched.c1, searched.c2 = line.sufficient_decrease, line.flatness
            for index, (size, value) in enumerate(line.trials):
                failures[index] = searched.failure(size, value)
                yield ()
            more, conditions = conditions_of(searched, line, failures, sampled, window)
            shapes += more
    shapes.append(shape("dots", "gradient", [0, first]))
    shapes += [
        shape("dots", "aside", trial, str(count) if count <= NUMBERED_TRIALS or count == len(line.trials) else "")
        for count, trial in enumerate(line.trials, start=1)
        if failures[count - 1] is None and not (conditions and trial[0] == line.chosen)
        if count == 1 or trial is line.trials[-1] or abs(trial[0] / line.trials[count - 2][0] - 1) > 0.01
    ]
    if line.chosen is not None:
        shapes.append(shape("target", "step", [chosen, last], Text("step")))
    outside = _outside(f.constraints, origin, d, np.linspace(ends[0], ends[1], 5 * SAMPLES)) if f.constraints else []
    return SliceChart(shapes, window, conditions, outside)


def _outside(edges: Constraints, origin: Vector, d: Vector, t: Vector) -> list[tuple[float, float]]:
    # A step along an edge leaves it by rounding.
    slack = np.nan_to_num(np.abs(edges.jacobian(origin)).dot(1e-9 * (np.abs(origin) + np.abs(t[-1] * d))))
    fails = ~((edges.values(origin + np.outer(t, d)) <= slack) | edges.equality).all(axis=1)
    borders = np.concatenate([t[:1], (t[:-1] + t[1:]) / 2, t[-1:]])
    changes = borders[np.diff(fails, prepend=False, append=False)].tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))
