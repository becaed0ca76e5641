"""1,000 steps of Adam with the path recorded, beside `torch.optim` with autograd."""

from collections.abc import Iterator

import numpy as np
import torch

import thalweg
from bench.parts.functions import ROSENBROCK
from bench.parts.table import Row
from bench.parts.timing import least_times
from thalweg.core.vector import Matrix

STEPS = 1000
RATE = 0.01


def measure(seed: int) -> Iterator[Row]:
    start = ROSENBROCK.usual_start + np.random.default_rng(seed).uniform(-0.5, 0.5, 2)

    def ours() -> Matrix:
        return thalweg.run(ROSENBROCK.formula, start, {"method": "adam", "rate": RATE}, max_steps=STEPS).runs[0].points

    def theirs() -> Matrix:
        p = torch.tensor(start, requires_grad=True)
        optimiser, path = torch.optim.Adam([p], lr=RATE), [start]
        for _ in range(STEPS):
            optimiser.zero_grad()
            x, y = p
            torch.autograd.backward((1 - x) ** 2 + 100 * (y - x * x) ** 2)
            optimiser.step()
            path.append(p.detach().numpy().copy())
        return np.array(path)

    note = f"the paths differ by {np.abs(ours() - theirs()).max():.0e}"
    our_time, their_time = least_times(ours, theirs, repeats=5)
    yield Row(f"{STEPS:,} steps of `adam`", our_time, "torch.optim.Adam", their_time, 10, note)
