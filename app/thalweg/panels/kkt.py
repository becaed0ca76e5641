"""The KKT conditions at the current point: as arrows on the map, and as four lines in the inspector."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from thalweg.core.constraints import Constraints
from thalweg.core.objective import Objective
from thalweg.core.term import SHOWN_ENTRIES, latex_value
from thalweg.core.text import Text, number, rounded
from thalweg.core.vector import EPSILON, Array, Matrix, Vector, finite, norm
from thalweg.geometry.current_step import CurrentStep
from thalweg.geometry.equal_axes import has_equal_axes
from thalweg.geometry.feasible_region import subscript
from thalweg.geometry.typeset import mathml
from thalweg.numerics.constrained.units import units_at
from thalweg.numerics.kkt import KKT, kkt_at
from thalweg.runs.result import Points
from thalweg.verdicts.judge import ARRIVED
from thalweg.verdicts.verdict import POINTS, Verdict

# As shares of the window: an edge that is TOUCHING is active, and a g that calls for a step below STILL is not drawn.
TOUCHING, STILL = 8e-3, 1e-6
# As a share of ‖g‖: what is too short to draw.
VISIBLE = 0.03
CONE_RADIUS = 1.3
# Edges that are nearly parallel have huge multipliers, which must not shrink −∇f to nothing.
LONGEST = 2.5
# Only the direction of the arrow along which f falls matters, so a short one is lengthened.
SHORTEST_DESCENT = 0.6

Part = Literal["cone", "normal", "side", "push", "pull", "downhill", "residual", "descent"]


@dataclass(frozen=True)
class GradientShape:
    """`points` are gradients along the map's axes, to be drawn from the current point at one common scale.

    A `push` is a λ∇c, and a `pull` is one whose λ is negative on an inequality.
    """

    part: Part
    points: Points
    label: str = ""


@dataclass(frozen=True)
class KKTLine:
    """`parts` are in MathML: the condition, and then this point's numbers."""

    name: str
    holds: bool
    parts: list[str]


@dataclass(frozen=True)
class KKTView:
    """`last` says whether this is where the run ends. `lines` is empty while the inspector is closed."""

    place: Points
    last: bool
    active: list[int]
    shapes: list[GradientShape]
    lines: list[KKTLine]


@np.errstate(all="ignore")
def kkt_view(current: CurrentStep, start: Vector, with_lines: bool) -> KKTView | None:
    f, p = current.f, current.p
    if not f.constraints or not finite(current.g):
        return None
    sides = np.ptp(np.reshape(current.window, (2, 2)), axis=1)
    sides = np.full(2, current.span) if len(p) == 1 or has_equal_axes(f, sides) else sides
    lengths = _lengths(current, f.constraints, sides)
    kkt = kkt_at(f.constraints, p, current.g, TOUCHING * lengths, lengths)
    reach = ARRIVED * np.abs(p - start)
    ending, multipliers = current.verdict, None
    if ending and ending.kind in POINTS and None not in ending.multipliers:
        # The judge knows which edges hold the point, however many others look near on the map.
        multipliers = np.array(ending.multipliers, float)
        active = f.constraints.equality | (multipliers != 0)
        kkt = replace(kkt, active=active, tolerance=np.fmax(kkt.tolerance, np.abs(kkt.c) * active))
    if f.regulariser:
        kkt = _on_kink(kkt, f, p, reach if multipliers is None else 100 * reach, multipliers)
    # At a minimum inside the set g is rounding, and has no direction.
    noise = STILL * norm(np.nan_to_num(f.hessian(p) @ lengths) * lengths)
    place = current.plane.project(p) if len(p) > 1 else np.array([p[0], current.value])
    return KKTView(
        place[None],
        current.following is None,
        np.flatnonzero(np.abs(kkt.c) <= kkt.tolerance).tolist(),
        _shapes(kkt, current.plane.basis, sides) if norm(kkt.g * lengths) > noise else [],
        _lines(kkt, f, p, reach, ending) if with_lines else [],
    )


def _on_kink(kkt: KKT, f: Objective, p: Vector, reach: Vector, multipliers: Vector | None) -> KKT:
    """With that subgradient for g which the multipliers come nearest to cancelling."""
    assert f.regulariser is not None
    if not (held := f.regulariser.on_kink(p, reach)).any():
        return kkt
    if multipliers is None:
        multipliers = replace(kkt, lengths=kkt.lengths * ~held).cone_multipliers
    push = multipliers.dot(kkt.J)
    return replace(kkt, g=f.regulariser.subgradient(p * ~held, f.smooth_gradient(p) + push) - push)


def _lengths(current: CurrentStep, constraints: Constraints, sides: Vector) -> Vector:
    """How far the map reaches along each coordinate. A fit's parameters that it does not show have other units."""
    if not current.f.fits_data:
        return np.full(len(current.p), current.span)
    shown = np.hypot(*(current.plane.basis * sides[:, None]))
    return shown if shown.all() else np.where(shown > 0, shown, units_at(constraints, current.p).lengths)


def _shapes(kkt: KKT, basis: Matrix, sides: Vector) -> list[GradientShape]:
    """Worked out with the window's sides as units, in which lengths and angles are about those on the screen."""
    onto, origin, shapes = basis.T * sides, np.zeros(2), []
    downhill, normals, multipliers = -kkt.g @ onto, kkt.J @ onto, kkt.multipliers
    if not (size := norm(downhill)) > VISIBLE * norm(kkt.g * kkt.lengths):
        return []

    def add(part: Part, points: ArrayLike, label: str = "") -> None:
        shapes.append(GradientShape(part, np.asarray(points) / size / sides, label))

    def shortened(arrow: Vector) -> Vector:
        return arrow * min(1, LONGEST * size / norm(arrow))

    # Beyond an edge, that edge's normal explains nothing.
    touched = np.flatnonzero((np.abs(kkt.c) <= kkt.tolerance) & normals.any(axis=1))
    rays = CONE_RADIUS * size * normals[touched] / np.hypot(*normals[touched].T)[:, None]
    equality = kkt.constraints.equality
    if len(arc := _cone(np.vstack([rays, -rays[equality[touched]]]))):
        add("cone", [origin, *(CONE_RADIUS * size * arc), origin], Text("normal cone"))
    pushes = multipliers[:, None] * normals
    pushing = [i for i in np.flatnonzero(kkt.active).tolist() if norm(pushes[i]) > VISIBLE * size]
    if kkt.violated.any():
        pushing = []
    total, to_scale = pushes.sum(axis=0), all(norm(pushes[i]) <= LONGEST * size for i in pushing)
    for i, ray in zip(touched.tolist(), rays, strict=True):
        # It reaches past its push, so that both can be seen.
        longer = min(norm(pushes[i]) / size, LONGEST) if i in pushing and multipliers[i] > 0 else 0
        add("normal", [origin, ray * max(1, longer)], f"∇c{subscript(i)}")
    for i in pushing:
        if len(pushing) == 2 and to_scale:
            add("side", [pushes[i], total])
        label = f"λ{subscript(i)} = {number(multipliers[i], 3)}"
        add("pull" if multipliers[i] < 0 and not equality[i] else "push", [origin, shortened(pushes[i])], label)
    if pushing and to_scale and norm(downhill - total) > VISIBLE * size:
        add("residual", [total, downhill], Text("left over"))
    if any(each.part == "pull" for each in shapes):
        # The part of −g that no push with λ ≥ 0 can cancel. It leaves no active constraint, to first order.
        descent = -kkt.left_over(kkt.cone_multipliers) @ onto
        if length := norm(descent):
            add("descent", [origin, descent * max(1, SHORTEST_DESCENT * size / length)], Text("f falls"))
    add("downhill", [origin, downhill], "−∇f")
    return shapes


def _cone(rays: Matrix) -> Matrix:
    """Unit vectors across the rays' cone: all but their widest gap, if that is at least a half-turn."""
    if len(rays) < 2:
        return rays[:0]
    angles = np.sort(np.arctan2(rays[:, 1], rays[:, 0]))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    if (wide := np.flatnonzero(gaps > np.pi - 1e-9)).size > 1 or gaps.max() > 2 * np.pi - 1e-9:
        return rays[:0]
    turn = angles[gaps.argmax()] - np.linspace(0, 2 * np.pi - gaps[wide].sum(), 33)
    return np.column_stack([np.cos(turn), np.sin(turn)])


def _lines(kkt: KKT, f: Objective, p: Vector, reach: Vector, ending: Verdict | None) -> list[KKTLine]:
    """A condition holds if a move within `reach` could mend it. Where the run ends, the verdict decides."""
    constraints, multipliers, inequality = kkt.constraints, kkt.multipliers, ~kkt.constraints.equality
    arrived, blur = bool(ending and ending.kind in POINTS), 32 * EPSILON * np.abs(p)
    c = np.where(np.abs(kkt.c) <= np.abs(kkt.J) @ blur, 0, kkt.c)
    slack = np.abs(kkt.J) @ reach * (not ending or ending.kind != "infeasible")
    broken = ~(np.abs(constraints.violation(c)) <= slack) & (not arrived)
    # A run that the judge saw reach no such point gets no benefit of the doubt.
    reach = reach * (ending is None)
    H = np.nan_to_num(np.abs(f.hessian(p) + constraints.hessian(p, multipliers)), posinf=0)
    rounding = 1e-12 * (np.abs(kkt.g) + np.abs(multipliers) @ np.abs(kkt.J)) + H @ blur
    left_over, least = kkt.left_over(multipliers), rounding + H @ reach
    left_over = np.where(np.abs(left_over) <= rounding, 0, left_over)
    # A multiplier whose push is no more than what may be left over is 0, whatever its sign.
    pushing = (np.abs(multipliers[:, None] * kkt.J) > least).any(axis=1) & inequality
    negative = (multipliers < 0) & (inequality if arrived else pushing)
    loose = pushing & (np.abs(c) > np.abs(kkt.J) @ reach) & (not arrived)
    entries = ", ".join([*map(_brief, left_over[:SHOWN_ENTRIES]), *[r"\cdots"] * (len(left_over) > SHOWN_ENTRIES)])
    total = (
        rf"\nabla f + {{\textstyle \sum}} \lambda_i \nabla c_i = {f'({entries})' if len(left_over) > 1 else entries}"
    )

    def line(name: Text, symbol: str, values: Array, fails: NDArray[np.bool_], wanted: list[str]) -> KKTLine:
        """Of many constraints, it lists those that fail and then the active ones."""
        first = np.sort(np.lexsort((~kkt.active, ~fails))[:SHOWN_ENTRIES])
        parts = [f"{symbol.replace('#', str(i + 1))} = {_brief(values[i])}{wanted[i] * bool(fails[i])}" for i in first]
        return KKTLine(name, not fails.any(), [*map(mathml, parts + [r"\cdots"] * (len(values) > len(first)))])

    feasibility = line(Text("Feasibility"), "c_{#}", c, broken, [r" > 0" if each else r" \ne 0" for each in inequality])
    if ending and arrived and None in ending.multipliers:
        # On a kink, a cusp or an infinitely steep edge, the judge went by f's values.
        return [KKTLine(Text("No way down"), True, [mathml(r"f(q) \ge f(p)")]), feasibility]
    return [
        KKTLine(Text("Stationarity"), arrived or bool((np.abs(left_over) <= least).all()), [mathml(total)]),
        feasibility,
        line(Text("Signs"), r"\lambda_{#}", multipliers, negative, [" < 0"] * len(c)),
        line(Text("Slackness"), r"\lambda_{#} c_{#}", multipliers * c, loose, [r" \ne 0"] * len(c)),
    ]


def _brief(value: float) -> str:
    return latex_value(rounded(value, 4))
