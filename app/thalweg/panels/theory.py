"""The rate that theory gives for a run, where its assumptions are seen to hold, and the order that the run shows."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.text import Text, number
from thalweg.core.vector import Vector, norm
from thalweg.methods.base.theory import LinearRate, QuadraticRate
from thalweg.numerics.directions import generic_direction
from thalweg.numerics.observed_order import observed_order
from thalweg.problems.families import FamilyProblem
from thalweg.runs.driver import Driver
from thalweg.runs.result import Points
from thalweg.scene.scene import Scene

# Above this H is not formed, and only a family knows its eigenvalues.
MOST_DIMENSIONS = 200
CURVE_ROWS, CHECKED_ROWS = 60, 30
# A line that stopped with a short run would tell where that ends.
FEWEST_STEPS = 10
Measure = Literal["gap", "gradient", "distance"]
SYMBOLS: dict[Measure, str] = {"gap": "f − f*", "gradient": "‖g‖", "distance": "‖p − p*‖"}


@dataclass(frozen=True)
class TheoryCurve:
    """`points` are rows of a step and a height, and there are none where `note` says why."""

    points: Points
    label: str
    note: str
    # Whether it is placed by the end of the run, and not by its start.
    local: bool = False


@dataclass(frozen=True)
class Theory:
    """For one run. Its gap is measured from `floor`, the value at its own minimum."""

    curves: dict[Measure, TheoryCurve]
    floor: float
    observed: str


@dataclass(frozen=True)
class RegularMinimum:
    """A minimum round which f is smooth and H is positive definite, with H's extreme eigenvalues."""

    point: Vector
    value: float
    low: float
    high: float


@np.errstate(all="ignore")
def theory_of(scene: Scene, driver: Driver, point: Vector | None) -> Theory:
    """`point` is the minimum that the run has reached or is heading for."""
    f, start = scene.objective, scene.start_of(driver.method)
    minimum = None if point is None or f.constraints or f.regulariser else _regular(scene, point, start)
    if minimum is None:
        return _without_curves(
            Text("Theory gives a rate only at a smooth minimum where H is known and positive definite."), f, driver
        )
    quadratic = _is_quadratic(f, minimum, [start, *driver.recent, *_whole_points(driver)])
    if not (quadratic or _has_arrived(f, minimum, driver)):
        return _without_curves(Text("The run ends too far from a minimum for a local rate."), f, driver)
    errors = _errors(f, minimum, driver)
    observed = _observed(errors.get("distance", errors["gradient"]))
    # A subclass may step in another way, so a rate is never inherited.
    stated = "rate_in_theory" in vars(type(driver.method))
    rate = driver.method.rate_in_theory(minimum.low, minimum.high) if stated else None
    curves = {measure: _curve(rate, quadratic, minimum, measure, each) for measure, each in errors.items()}
    return Theory(curves, minimum.value, observed)


def _note(words: str) -> TheoryCurve:
    return TheoryCurve(np.empty((0, 2)), "", words)


def _without_curves(reason: str, f: Objective, driver: Driver) -> Theory:
    """With no minimum to measure from, the steps' lengths stand in for the errors. They shrink at the same rate."""
    rows = driver.rows()
    lengths = np.hypot.reduce(np.diff(rows.points, axis=0), axis=1, initial=0)
    clear = lengths > 100 * f.epsilon * np.hypot.reduce(rows.points[1:], axis=1, initial=0)
    return Theory(dict.fromkeys(SYMBOLS, _note(reason)), 0, _observed(lengths[clear]))


def _regular(scene: Scene, p: Vector, start: Vector) -> RegularMinimum | None:
    f = scene.objective
    g, d = f.gradient(p), 10 * math.sqrt(f.epsilon) * generic_direction(len(p)) * (abs(p) + abs(start - p))
    # Across a kink g jumps by far more than H says.
    change = 2 * f.product(p, d)
    if not norm(f.gradient(p + d) - f.gradient(p - d) - change) <= 0.1 * norm(change):
        return None
    if len(p) > MOST_DIMENSIONS:
        known = scene.problem.spectrum() if isinstance(scene.problem, FamilyProblem) else None
        return None if known is None or known[0] <= 0 else RegularMinimum(p, f.value(p), known[0], known[-1])
    if not np.isfinite(H := f.hessian(p)).all():
        return None
    values, axes = np.linalg.eigh(H)
    if not values[0] > 100 * f.epsilon * values[-1]:
        return None
    # Near the bottom of x⁴, H only seems definite: Newton's step takes over half of it away.
    softest = axes[:, 0] @ f.product(p - axes @ (axes.T @ g / values), axes[:, 0])
    steady = abs(softest - values[0]) <= 0.01 * values[0]
    return RegularMinimum(p, f.value(p), float(values[0]), float(values[-1])) if steady else None


def _whole_points(driver: Driver) -> list[Vector]:
    """Some of the iterates, most of them early ones, where the run keeps them whole."""
    rows = {round(row) - 1 for row in np.geomspace(1, driver.row_count, CHECKED_ROWS)}
    return [] if driver.plane else [driver.points[row] for row in rows]


def _is_quadratic(f: Objective, minimum: RegularMinimum, visited: list[Vector]) -> bool:
    """Whether H is the same all along the run and on both sides of the minimum, and g follows from it alone."""
    centre, multiply = minimum.point, f.multiplier(minimum.point)
    d = generic_direction(len(centre))
    around = norm(visited[0] - centre) / norm(d) * d
    Hd, within = multiply(d), 1e4 * f.epsilon * minimum.high
    return all(
        norm(f.product(p, d) - Hd) <= within * norm(d)
        and norm(f.gradient(p) - f.gradient(centre) - multiply(p - centre)) <= within * (norm(p) + norm(centre))
        for p in [*visited, centre + around, centre - around]
        if norm(p) < 1e100
    )


def _has_arrived(f: Objective, minimum: RegularMinimum, driver: Driver) -> bool:
    """Whether the run ends where the curvature, along the way that is left, is that of the minimum."""
    end = driver.recent[-1]
    if driver.verdict and driver.verdict.kind == "minimum":
        return True
    e = end - minimum.point
    bend = e @ f.product(minimum.point, e)
    return bool(abs(e @ f.product(end, e) - bend) <= 0.1 * bend)


def _errors(f: Objective, minimum: RegularMinimum, driver: Driver) -> dict[Measure, Vector]:
    """Each measure at each row, and NaN where it is lost in rounding."""
    rows, noise = driver.rows(), 100 * f.epsilon
    blur = noise * norm(minimum.point)
    found: dict[Measure, tuple[Vector, float]] = {
        "gap": (rows.values - minimum.value, noise * abs(minimum.value) + minimum.high * blur * blur),
        "gradient": (rows.gradient_norms, minimum.high * blur),
    }
    if driver.plane is None:
        distances = np.hypot.reduce(rows.points - minimum.point, axis=1, initial=0)
        found["distance"] = (distances, blur * math.sqrt(minimum.high / minimum.low))
    errors = {}
    for measure, (sizes, floor) in found.items():
        # A step is no more exact than the point that it leaves from.
        floors = floor + (noise**2 if measure == "gap" else noise) * np.append(0, np.abs(sizes[:-1]))
        errors[measure] = np.where((floors < sizes) & (sizes < math.inf), sizes, np.nan)
    return errors


def _curve(
    rate: LinearRate | QuadraticRate | None, quadratic: bool, minimum: RegularMinimum, measure: Measure, errors: Vector
) -> TheoryCurve:
    clear = np.flatnonzero(np.isfinite(errors))
    if not clear.size:
        return _note(Text("It starts at the minimum."))
    if rate is None:
        return _note(Text("No rate is stated for this method with these options."))
    if isinstance(rate, QuadraticRate):
        return _note(Text("On a quadratic it takes one step.")) if quadratic else _squaring(errors, int(clear[-1]))
    if not quadratic and not (rate.local and rate.rho < 1):
        return _note(Text("This method's rate holds only on a quadratic."))
    kappa = minimum.high / minimum.low
    power = 2 if measure == "gap" else 1
    steps = np.unique(np.linspace(0, max(len(errors) - 1, FEWEST_STEPS), CURVE_ROWS).round())
    decay = "ρ²ᵏ" if measure == "gap" else "ρᵏ"
    parts = {"error": SYMBOLS[measure], "formula": rate.formula, "rho": _factor(rate.rho), "kappa": number(kappa, 3)}
    if quadratic and rate.bound is not None:
        widened = measure != "gap" and not rate.any_norm
        constant = rate.bound**power
        decay = ("" if constant == 1 else number(constant)) + ("√κ·" if widened else "") + decay
        heights = errors[0] * constant * (math.sqrt(kappa) if widened else 1) * rate.rho ** (power * steps)
        note = Text(
            "Bound: {error} ≤ {decay} × its start, with ρ = {formula} = {rho} and κ = {kappa}.", decay=decay, **parts
        )
        return TheoryCurve(np.column_stack([steps, heights]), Text("bound"), note)
    # Only the slope is theory's. The line rests on top of the run's second half.
    late, slope = clear[len(clear) // 2 :], power * np.log(rate.rho)
    heights = np.exp((np.log(errors[late]) - slope * late).max() + slope * steps)
    note = Text("Local rate: {error} ends up like {decay} or better, with ρ = {formula} = {rho}.", decay=decay, **parts)
    return TheoryCurve(np.column_stack([steps, heights]), Text("local rate"), note, local=True)


def _squaring(errors: Vector, last: int) -> TheoryCurve:
    """e₊ = Ce² through the last two rows that are clear of rounding, and back for as long as Ce is below ½."""
    note = Text("Local rate: near the minimum, each error is a multiple of the last one squared.")
    if not (last > 0 and (shrink := errors[last] / errors[last - 1]) < 0.5):
        return _note(note)
    steps = np.arange(max(0, last - 1 - int(math.log2(-math.log2(shrink)))), min(last + 2, len(errors)))
    heights = errors[last - 1] * shrink ** (2.0 ** (steps - last + 1) - 1)
    return TheoryCurve(np.column_stack([steps, heights]), Text("order 2"), note, local=True)


def _observed(errors: Vector) -> Text:
    match observed_order(errors[np.isfinite(errors)]):
        case None:
            return Text("The run shows no order.")
        case None, _:
            return Text("Observed: faster than linear.")
        case 1, None:
            return Text("Observed: slower than linear so far.")
        case 1, float(rho):
            return Text("Observed: order 1, ρ ≈ {rho}.", rho=_factor(rho))
        case order, _:
            return Text("Observed: order {order}.", order=f"{order:.1f}")


def _factor(rho: float) -> str:
    """With enough digits to show how far it is from 1."""
    return number(rho, 3 + max(0, int(-math.log10(abs(1 - rho) or 1)) - 1) if math.isfinite(rho) else 3)
