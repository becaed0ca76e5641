"""What the clients ask for."""

from random import Random
from typing import Any, TypeAlias

from thalweg.core import limits
from thalweg.problems.gallery import gallery

Message: TypeAlias = dict[str, Any]

FIRST_ORDER = ("gd", "momentum", "nesterov", "adam", "rmsprop")
OTHERS = ("steepest", "cg", "newton", "newton_cg", "hessian_free", "hybrid", "bfgs", "trust_region")
# The share of scenes whose formula the server has never compiled.
NEWLY_TYPED = 0.1


def everyday(random: Random, mixed: bool) -> Message:
    """Four methods from anywhere on a gallery function, for up to 500 steps.

    They are the presets', at the gallery's rate. `mixed` draws them from 13, and leaves each rate to be chosen.
    """
    entry = random.choice([each for each in gallery() if len(each.start) == 2 and each.rate])
    problem: Message = {"formula": entry.formula, "parameters": entry.parameters}
    left, right, bottom, top = entry.window
    rate: float | None = entry.rate
    if random.random() < NEWLY_TYPED:
        rate = None
        problem = {"formula": f"({random.uniform(0.5, 2):.4f}-x)^2 + {random.uniform(1, 100):.4f}(y-x^2)^2"}
        left, right, bottom, top = -2, 2, -1, 3
    start = [random.uniform(left, right), random.uniform(bottom, top)]
    usual = [{"method": "gd", "rate": rate}, "newton", "cg", "hessian_free"]
    methods = [random.choice(FIRST_ORDER), *random.sample(OTHERS, 3)] if mixed else usual
    return {"type": "run", "scene": {"problem": problem, "start": start, "methods": methods}}


def busiest_landscapes() -> list[Message]:
    """Sixteen of the finest grid, over a function whose contours would fill it."""
    scene = {"problem": "sin(x*y)", "start": [1, 1], "methods": []}
    return 16 * [{"type": "landscape", "scene": scene, "window": [-100, 100, -100, 100], "columns": 640, "rows": 640}]


def heaviest() -> list[Message]:
    """One request of each kind that is as large as the limits allow."""

    def family(name: str, dimension: int, methods: list[Any], steps: int) -> Message:
        problem = {"kind": "family", "name": name, "dimension": dimension}
        return {"type": "run", "scene": {"problem": problem, "methods": methods, "stop": {"max_steps": steps}}}

    valley = {"problem": "(1-x)^2 + 100(y-x^2)^2", "start": [-1.2, 1], "stop": {"max_steps": limits.STEPS}}
    crawl = {"method": "gd", "rate": 1e-5}
    window = {"window": [-2, 2, -1, 3], "across": 16, "up": 16}
    wide = ["gd", "cg", "hessian_free", {"method": "lbfgs", "memory": 100}]
    return [
        {"type": "basins", "scene": valley | {"methods": ["cg"]}, **window},
        family("rosenbrock", limits.DIMENSIONS, wide, limits.STEPS),
        {"type": "run", "scene": valley | {"methods": [crawl] * limits.METHODS}},
        family("rosenbrock", limits.MATRIX_DIMENSIONS, ["newton", "trust_region", "bfgs"] * 4, limits.STEPS),
        {"type": "scaling", "problem": {"kind": "family", "name": "spectrum", "dimension": 2}, "question": "dimension"},
    ]
