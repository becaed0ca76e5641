"""Each kind of problem through each way in, at a usual size and at ten times that, by the wall clock.

The peer of each row is the same job at ten times the size, so the ratio is how much the time grows.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
from numpy.random import Generator
from websockets.sync.client import ClientConnection, connect

import thalweg
from bench.parts.functions import ROSENBROCK
from bench.parts.servers import HOST, thalweg_server
from bench.parts.table import Row
from bench.parts.timing import least_times
from bench.start_up import python
from thalweg.core.vector import Vector

Scene = dict[str, Any]
Ways = dict[str, Callable[[Scene], object]]

GROWTH = 10
REPEATS = 5
# So slow that a run takes every step that it is allowed, whatever the size.
CREEP = {"method": "gd", "rate": 1e-4}


def _creeping(problem: Scene, steps: int, start: Vector | None = None) -> Scene:
    scene = {"problem": problem, "methods": [CREEP], "stop": {"max_steps": steps}}
    return scene if start is None else scene | {"start": start.tolist()}


def formula(random: Generator, steps: int) -> Scene:
    return _creeping({"formula": ROSENBROCK.formula}, steps, random.uniform(-1.5, -0.5, 2))


def quadratic(random: Generator, steps: int) -> Scene:
    return _creeping({"kind": "quadratic", "condition": 20, "angle": 30}, steps, random.uniform(1, 3, 2))


def fit(random: Generator, rows: int) -> Scene:
    x = random.uniform(0, 5, rows)
    y = 3 * np.exp(-x) + random.normal(0, 0.05, rows)
    table = "x,y\n" + "".join(f"{a:.4f},{b:.4f}\n" for a, b in zip(x, y, strict=True))
    return _creeping({"kind": "fit", "model": "y = a*exp(b*x)", "data": table}, 100, np.array([1.0, -1.5]))


def family(random: Generator, dimension: int) -> Scene:
    condition = random.uniform(10, 30)
    return _creeping({"kind": "family", "name": "soft_valley", "dimension": dimension, "condition": condition}, 100)


def function(random: Generator, dimension: int) -> Scene:
    """A scene holds only a function's name, so each size has a name of its own."""

    def soft_abs(p: Vector) -> float:
        return float(np.sqrt(1 + p * p).sum())

    soft_abs.__name__ += f"_{dimension}"
    thalweg.run(soft_abs, random.uniform(1, 2, dimension), [], gradient=lambda p: p / np.sqrt(1 + p * p))
    return _creeping({"kind": "python", "function": soft_abs.__name__}, 100)


class Kind(NamedTuple):
    name: str
    draw: Callable[[Generator, int], Scene]
    size: int
    unit: str


KINDS = [
    Kind("Formula", formula, 500, "steps"),
    Kind("Quadratic", quadratic, 500, "steps"),
    Kind("Fit", fit, 2000, "rows"),
    Kind("Family", family, 5000, "dimensions"),
]
FUNCTION = Kind("Python function", function, 1000, "dimensions")


def by_command(folder: str, scene: Scene) -> None:
    file = Path(folder, "scene.json")
    file.write_text(json.dumps(scene), encoding="utf-8")
    python(folder, "-m", "thalweg", "run", str(file), "--json")


def by_http(port: int | None, scene: Scene) -> None:
    with closing(HTTPConnection(HOST, port)) as connection:
        connection.request("POST", "/api/run", json.dumps(scene))
        if error := json.load(connection.getresponse()).get("error"):
            raise RuntimeError(error["message"])


def by_socket(socket: ClientConnection, scene: Scene) -> None:
    socket.send(json.dumps({"type": "run", "id": 1, "scene": scene}))
    while (reply := json.loads(socket.recv()))["type"] != "done":
        if reply["type"] == "error":
            raise RuntimeError(reply["error"]["message"])


def over_network(stack: ExitStack, port: int | None) -> Ways:
    socket = stack.enter_context(connect(f"ws://{HOST}:{port}/ws", proxy=None, max_size=None))
    return {"`/api/run`": partial(by_http, port), "socket": partial(by_socket, socket)}


def _one_each_call(way: Callable[[Scene], object], scenes: Sequence[Scene]) -> Callable[[], object]:
    return partial(next, map(way, scenes))


def compare(random: Generator, kind: Kind, ways: Ways) -> Iterator[Row]:
    sizes = kind.size, GROWTH * kind.size
    for name, way in ways.items():
        # Every repeat has a new scene, so that a fit's table is read each time.
        jobs = [_one_each_call(way, [kind.draw(random, size) for _ in range(REPEATS)]) for size in sizes]
        usual, large = least_times(*jobs, repeats=REPEATS, clock=perf_counter)
        yield Row(f"{kind.name}, {sizes[0]:,} {kind.unit}, {name}", usual, f"{sizes[1]:,} {kind.unit}", large)


def measure(seed: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    with ExitStack() as stack:
        port, _ = stack.enter_context(thalweg_server())
        command = partial(by_command, stack.enter_context(TemporaryDirectory()))
        ways: Ways = {"Python": thalweg.run, "command": command, **over_network(stack, port)}
        for kind in KINDS:
            yield from compare(random, kind, ways)
    # No other process knows a Python function, so this one serves it, and the command cannot run it.
    with ExitStack() as stack:
        page = thalweg.serve(port=0, open_browser=False, block=False)
        assert page is not None
        stack.callback(page.stop)
        yield from compare(
            random, FUNCTION, {"Python": thalweg.run, **over_network(stack, urlsplit(page.address).port)}
        )
