"""No verdict may depend on units or origin. Functions whose stationary points are known are scaled and shifted."""

import math
import re
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pytest

import thalweg
from thalweg.methods.base.method import known_methods

METHODS = [
    name
    for name, method in known_methods().items()
    if method.computes and not (method.fits_only or method.honours_constraints)
]
NAMED = ("minimum", "saddle", "maximum", "flat")


@dataclass
class Known:
    """`points` gives the kind of each point. `valley` is 0 on a curve of flat ones. `may_say` lists true claims."""

    formula: str
    points: dict = field(default_factory=dict)
    valley: object = None
    may_say: str = ""


ROOT = math.sqrt(0.5)
FUNCTIONS = [
    Known("(U-1)^2 + (U-1)(V+2) + 3(V+2)^2", {(1, -2): "minimum"}),
    Known("(1-U)^2 + 100(V - U^2)^2", {(1, 1): "minimum"}),
    Known("(U^2-1)^2 + V^2", {(1, 0): "minimum", (-1, 0): "minimum", (0, 0): "saddle"}),
    Known("U^3 - 3U - V^2", {(1, 0): "saddle", (-1, 0): "maximum"}, may_say="falling|without bound"),
    Known("exp(U) - U + cosh(V - U)", {(0, 0): "minimum"}),
    Known("sqrt(1 + U^2) + 10sqrt(1 + (V-U)^2)", {(0, 0): "minimum"}),
    Known("-exp(-U^2 - 2V^2)", {(0, 0): "minimum"}, may_say="plateau"),
    Known("U exp(-U^2 - V^2)", {(-ROOT, 0): "minimum", (ROOT, 0): "maximum"}, may_say="plateau|tail|falling"),
    Known("U^2 - log(U + 3) + V^2", {((math.sqrt(11) - 3) / 2, 0): "minimum"}, may_say="edge"),
    Known("(U-1)^4 + V^2", {(1, 0): "flat"}),
    Known("(U+V)^4 + (U-V)^2", {(0, 0): "flat"}),
    Known("U^3 + V^2", {(0, 0): "flat"}, may_say="falling|without bound"),
    Known("(U^2 + V^2 - 1)^2", {(0, 0): "maximum"}, valley=lambda u, v: math.hypot(u, v) - 1),
    Known("(U + 2V - 3)^2", valley=lambda u, v: u + 2 * v - 3),
    Known("abs(U-1) + V^2", {(1, 0): "minimum"}, may_say="kink"),
    Known("abs(U+V) + 3abs(U-V)", {(0, 0): "minimum"}, may_say="kink"),
    Known("sqrt((U-1)^2 + V^2)", {(1, 0): "minimum"}, may_say="kink"),
    Known("U^2 + V^2 - abs(U)", {(0.5, 0): "minimum", (-0.5, 0): "minimum"}, may_say="kink"),
    Known("abs(U)^1.5 + V^2", {(0, 0): "minimum"}),
    Known("max(U, 0)^2 + U^2 + V^2", {(0, 0): "minimum"}),
    Known("log(U^2 + V^2)", may_say="falling|without bound"),
    Known("exp(U) + V^2", may_say="falling|tail|plateau"),
    Known("exp(U) + (V - U^2)^2", may_say="falling|tail|plateau"),
    Known("(U-2)^2 + (V-0.3)^2 + abs(U) + abs(V)", {(1.5, 0): "minimum"}, may_say="kink"),
    Known("U^6 + V^4", {(0, 0): "flat"}),
    Known("atan(U) + V^2", may_say="falling|tail|plateau"),
    Known("U + V^2", may_say="falling|without bound"),
]


def faults(known, seed):
    """What is false in the verdicts of every method, in units and from a start that the seed chooses."""
    random = np.random.default_rng([seed, *known.formula.encode()])
    unit = 10 ** (random.uniform(-9, 9) + random.uniform(-1, 1, 2) * random.choice([0, 2, 8]))
    origin = unit * random.choice([0, 1, 1e3, 1e6], 2) * random.uniform(-1, 1, 2)
    height = 10 ** random.uniform(-20, 20)
    formula = known.formula
    for letter, name, shift, size in zip("UV", "xy", origin.tolist(), unit.tolist(), strict=True):
        formula = formula.replace(letter, f"(({name} - ({shift!r}))/{size!r})")
    formula = f"{height!r}*(({formula}) + {random.choice([0, 0, 1, -1e4])})"
    # Whole numbers land on kinks, on axes of symmetry and on the stationary points themselves.
    start = origin + unit * random.uniform(-2, 2, 2).round(random.choice([0, 3, 3]))
    for method in METHODS:
        (run,) = thalweg.run(formula, start, method, max_steps=100).runs
        with np.errstate(all="ignore"):
            fault = false_claim(known, run, origin, unit)
        if fault:
            yield f"{fault}: {run.verdict.message} {formula!r}, {start.tolist()}, {method!r}"


def false_claim(known, run, origin, unit):
    kind, message, end = run.verdict.kind, run.verdict.message, (run.final - origin) / unit
    distance, nearest = min(((math.dist(end, point), point) for point in known.points), default=(math.inf, None))
    on_valley = known.valley and abs(known.valley(*end)) < 1e-2
    if kind in NAMED and not (kind == "flat" and on_valley):
        if not (distance < 1e-2 and known.points[nearest] == kind):
            return "no such point"
        place = re.search(r" at \((.*), (.*?)\)", message.replace("−", "-"))
        for shown, true, size in zip(place.groups() if place else (), origin + unit * nearest, unit, strict=False):
            last_digit = 10.0 ** Decimal(shown).as_tuple().exponent if float(shown) else 1e-7 * size
            if abs(float(shown) - true) > last_digit:
                return "wrong digits"
    if kind not in (*NAMED, "limit") and distance < 1e-12:
        return "not recognised"
    for claim in re.findall("kink|jumps|edge|without bound|tail|plateau|falling", message):
        if claim not in known.may_say.split("|") or (claim == "falling" and run.values[-1] > run.values[-2]):
            return claim
    return None


@pytest.mark.parametrize("known", FUNCTIONS, ids=lambda known: known.formula)
def test_no_verdict_is_false_in_any_units(known):
    assert [fault for seed in range(3) for fault in faults(known, seed)] == []
