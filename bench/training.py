"""What it costs to train the default classifier: with each of Martens's options, and with other methods."""

import time
from collections.abc import Iterator

import numpy as np

from bench.parts.table import Row
from thalweg.runs.cost import in_gradients
from thalweg.runs.driver import drive
from thalweg.scene.method_text import read_method
from thalweg.scene.scene import read_scene

GOAL, SEEDS = 1e-3, 20
# A run is given up after so many steps, or so many gradients and products.
MOST_STEPS, MOST_COST = 5000, 5000

METHODS = [
    # One more option at a time.
    "hessian_free:curvature=hessian,damping=false,warm_start=false",
    "hessian_free:damping=false,warm_start=false",
    "hessian_free:warm_start=false",
    "hessian_free",
    "hessian_free:preconditioner=diagonal",
    "hessian_free:batch_size=100",
    # The defaults less one.
    "hessian_free:curvature=hessian",
    "hessian_free:damping=false",
    "adam",
    "adam:rate=0.01",
    "adam:rate=0.03",
    "lbfgs",
    "sgd",
]


def trained(method: str, seed: int) -> list[float]:
    """Seconds, steps, gradients and products, the whole cost and epochs at the goal. All are ∞ if it is not reached."""
    scene = {"problem": {"kind": "classifier"}, "methods": [read_method(method)], "stop": {"max_steps": MOST_STEPS}}
    driver, seconds = drive(read_scene(scene | {"seed": seed}), 0), 0.0
    while driver.verdict is None:
        began = time.process_time()
        driver.advance(to_row=0)
        seconds += time.process_time() - began
        row = driver.rows(step := driver.row_count - 1)
        asked = row.cost.gradients[0] + row.cost.products[0]
        if row.values[0] <= GOAL and row.epochs is not None:
            return [seconds, step, asked, in_gradients(row.cost, 0)[0], row.epochs[0]]
        if asked >= MOST_COST:
            break
    return [np.inf] * 5


def measure(seed: int) -> Iterator[Row]:
    for method in METHODS:
        runs = np.array([trained(method, 1000 + SEEDS * seed + each) for each in range(SEEDS)])
        seconds, steps, asked, cost, epochs = np.median(runs, axis=0)
        note = (
            f"{np.isfinite(runs[:, 0]).sum()} of {SEEDS} seeds get there; medians: {steps:.0f} steps, "
            f"{asked:.0f} gradients and products, cost {cost:.0f}, {epochs:.0f} epochs"
        )
        yield Row(f"`{method}`, two spirals to a loss of 10⁻³", seconds, note=note)
