"""A PyTorch model beside the loops that one would write by hand: a step of Adam, a landscape, and memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from copy import deepcopy
from itertools import count, islice, pairwise, repeat
from pathlib import Path

import numpy as np
import torch
from torch import nn

import thalweg
from bench.parts.table import Row
from bench.parts.timing import least_times
from thalweg.panels.landscape import corners_of, heights, nodes
from thalweg.protocol.slices import finished
from thalweg.scene.plane import Plane

STEPS, GRID = 200, 41
LOSS = nn.CrossEntropyLoss()
# The sizes of the layers, and the rows of data.
WIDE, DEEP, SMALL = ((784, 128, 10), 1024), ((32, 300, 300, 10), 1024), ((2, 32, 32, 2), 200)


def case(sizes: tuple[int, ...], rows: int) -> tuple[nn.Module, torch.Tensor, torch.Tensor, str]:
    layers = [each for pair in pairwise(sizes) for each in (nn.Linear(*pair), nn.Tanh())]
    model = nn.Sequential(*layers[:-1])
    name = f"{'-'.join(map(str, sizes))} ({sum(each.numel() for each in model.parameters()):,} weights), {rows:,} rows"
    return model, torch.randn(rows, sizes[0]), torch.randint(sizes[-1], (rows,)), name


def adam(model: nn.Module, x: torch.Tensor, y: torch.Tensor, name: str, batch: int | None = None) -> Row:
    """Ours is the whole of `from_torch` and `run`, with its plane, its checkpoints, and f and ‖g‖ on all the rows."""
    method = {"method": "adam", "rate": 1e-4, "batch_size": batch}

    def ours() -> None:
        problem = thalweg.from_torch(model, LOSS, (x, y))
        run = thalweg.run(problem, methods=[method], max_steps=STEPS, progress=False).runs[0]
        assert len(run.values) == STEPS + 1

    def theirs() -> None:
        optimiser = torch.optim.Adam((own := deepcopy(model)).parameters(), 1e-4)
        orders = (torch.randperm(len(x)) for _ in count())
        batches = (rows for order in orders for rows in order.split(batch)) if batch else repeat(slice(None))
        for rows in islice(batches, STEPS):
            optimiser.zero_grad()
            LOSS(own(x[rows]), y[rows]).backward()
            optimiser.step()

    mine, bare = least_times(ours, theirs, repeats=3)
    note = f"{mine / bare:.2f} times the loop's cost"
    name += f", in batches of {batch}" if batch else ""
    return Row(f"A step of `adam`, {name}", mine / STEPS, "a bare PyTorch loop", bare / STEPS, 1 / 1.2, note)


def landscape(model: nn.Module, x: torch.Tensor, y: torch.Tensor, name: str) -> Row:
    problem = thalweg.from_torch(model, LOSS, (x, y))
    basis = np.linalg.qr(torch.randn(len(problem.start), 2).double().numpy())[0].T.copy()
    plane, places = Plane(problem.start, basis, ("", "")), nodes(corners_of((-5, 5, -5, 5)), GRID, GRID)
    origin, across, up = torch.tensor(np.vstack([problem.start, basis])).float()
    found = {}

    def ours() -> None:
        found["ours"] = finished(heights(problem, plane, places))

    @torch.no_grad()
    def theirs() -> None:
        found["theirs"] = []
        for a, b in places.tolist():
            nn.utils.vector_to_parameters(origin + a * across + b * up, model.parameters())
            found["theirs"].append(LOSS(model(x), y).item())

    mine, loop = least_times(ours, theirs, repeats=2)
    np.testing.assert_allclose(found["ours"], found["theirs"], rtol=1e-4)
    return Row(f"A {GRID}×{GRID} landscape, {name}", mine, "a loop that sets the weights", loop, 2)


def memory(width: int) -> Row:
    """In a process of its own, since a peak cannot be reset."""
    answer = subprocess.run([sys.executable, "-m", __name__, str(width)], capture_output=True, text=True, check=True)
    name, seconds, note = answer.stdout.splitlines()
    return Row(f"30 steps of three methods and their replay, {name}", float(seconds), note=note)


def _peaks(width: int) -> None:
    def peak() -> float:
        """In MB. Linux's `ru_maxrss` would start at the parent's peak."""
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3

    model, x, y, name = case((1000, width, 10), 128)
    before, began = peak(), time.process_time()
    result = thalweg.run(thalweg.from_torch(model, LOSS, (x, y)), max_steps=30)
    run = peak() - before
    result.html()
    note = f"peak memory grew by {run:.0f} MB in the runs, and {peak() - before:.0f} MB with the replay"
    print(name, time.process_time() - began, note, sep="\n")


def measure(seed: int) -> Iterator[Row]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    yield from (adam(*case(*each)) for each in (WIDE, DEEP, (WIDE[0], 128)))
    yield adam(*case(*WIDE), batch=64)
    yield from (landscape(*case(*each)) for each in (WIDE, SMALL, (DEEP[0], 256)))
    if sys.platform == "linux":
        yield from map(memory, (100, 1000))


if __name__ == "__main__":
    _peaks(int(sys.argv[1]))
