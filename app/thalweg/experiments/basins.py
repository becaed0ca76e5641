"""Where a method ends from every start in a window."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector
from thalweg.experiments.ends import SAME_PLACE, End, EndList
from thalweg.experiments.experiment import ExperimentRequest, Study
from thalweg.experiments.trials import Outcome, TrialLog, to_verdict
from thalweg.geometry.boundaries import GAP
from thalweg.geometry.feasible_region import region_in
from thalweg.geometry.map_plane import plane_of
from thalweg.geometry.shapes import FiniteRows
from thalweg.panels.landscape import corners_of, curve_of, nodes
from thalweg.protocol.request import RunnableScene
from thalweg.protocol.slices import Sliced
from thalweg.runs.driver import driver_for
from thalweg.runs.result import Points
from thalweg.scene.scene import Scene
from thalweg.scene.view import Window, check_window

# Up to here every node is run. After that, only those among neighbours that disagree.
WHOLE_HALVINGS = 3
# Neighbours disagree if they end differently, or if their costs' logarithms are this far apart.
COST_CONTRAST = 0.12
# The shades span at least this ratio of costs, or a trifling difference would look large.
LEAST_RATIO = 2
CURVE_POINTS = 400
# The columns and rows of the starts that name the ends, with one variable and with two.
NAMING_GRIDS = {1: (48, 1), 2: (12, 12)}
Cells = Annotated[int, Field(ge=1, le=16)]


@dataclass(frozen=True)
class Basins:
    """A grid as in `Landscape`, with a byte a node in base 64, row by row.

    `end` counts from 1 in `ends`, with 0 for a start not yet run. `shade` goes from `cheapest` to `dearest`
    in the cost's logarithm. With one variable there is one row, and `curve` is f. `edges` are those of the
    feasible set, with NaN between them.
    """

    corners: FiniteRows
    columns: int
    rows: int
    end: str
    shade: str
    ends: list[End]
    cheapest: float
    dearest: float
    curve: Points
    edges: Points
    type: Literal["basins"] = "basins"


class BasinsRequest(ExperimentRequest):
    """For the scene's first method. The first grid has `across` × `up` cells, which are then halved."""

    type: Literal["basins"] = "basins"
    scene: RunnableScene
    window: Annotated[Window, AfterValidator(check_window)]
    across: Cells
    up: Cells
    halvings: int = Field(5, ge=0, le=5)

    def study(self) -> Study:
        if len(self.scene.start_point) > 2:
            message = Text(
                "Basins need one or two coordinates. This problem has {count}, so a place on the map is not a start.",
                count=f"{len(self.scene.start_point):,}",
            )
            raise InputError(message, "problem")
        if not self.scene.methods:
            raise InputError(Text("Add a method to see where it ends."), "methods")
        if not self.scene.methods[0].computes:
            raise InputError(Text("Given points cannot be run from another start. Choose a method."), "methods")
        return BasinStudy(self.scene, self.window, self.across, self.up, self.halvings)


class BasinStudy(Study):
    def __init__(self, scene: Scene, window: Window, across: int, up: int, halvings: int) -> None:
        self._scene, self._window, self._halvings = scene, window, halvings
        self._size = len(scene.start_point)
        shape = (up + 1 if self._size == 2 else 1, across + 1)
        self._end = np.zeros(shape, np.uint8)
        self._log_cost = np.zeros(shape)
        self._tried = np.zeros(shape, bool)
        self._shared_window = scene.view.window or window
        self._ends = EndList(scene, self._shared_window)
        self._curve: Matrix = np.empty((0, 2))
        self._edges: Matrix = np.empty((0, 2))

    def work(self, trials: TrialLog) -> Sliced[None]:
        left, right, bottom, top = self._window
        if self._size == 1:
            along = np.linspace(left, right, CURVE_POINTS)
            self._curve = yield from curve_of(self._scene.objective, plane_of(self._scene, None), along)
        if constraints := self._scene.objective.constraints:
            edges = region_in(constraints, plane_of(self._scene, None), self._window).edges
            self._edges = np.vstack([part for edge in edges for part in (edge.points, GAP)])
        # Each screen has a window and a grid of its own, so the ends are named from starts that all screens share.
        for start in nodes(corners_of(self._shared_window), *NAMING_GRIDS[self._size]):
            self._ends.number_of((yield from trials.run(partial(self._run, start[: self._size]))))
        self._ends.fix_names()
        # Each grid takes about three times as long as all those before it.
        marks = [0, *(3.0 ** np.arange(-self._halvings, 1))]
        for level in range(self._halvings + 1):
            wanted = self._halve(everywhere=level <= WHOLE_HALVINGS or self._size == 1) if level else ~self._tried
            rows, columns = wanted.shape
            xs, ys = np.linspace(left, right, columns), np.linspace(bottom, top, rows)
            starts = np.argwhere(wanted)[::-1]
            for done, (row, column) in enumerate(starts):
                self.share = float(marks[level] + (marks[level + 1] - marks[level]) * done / len(starts))
                outcome = yield from trials.run(partial(self._run, np.array([xs[column], ys[row]][: self._size])))
                self._end[row, column] = self._ends.number_of(outcome)
                self._log_cost[row, column] = np.log(max(outcome.cost, 1))
                self._tried[row, column] = True

    def _run(self, start: Vector) -> Sliced[Outcome]:
        scene, f = self._scene, self._scene.objective
        return to_verdict(f, driver_for(f, scene.methods[0], start, scene.stop.max_steps))

    def _halve(self, everywhere: bool) -> NDArray[np.bool_]:
        """Put a guess between each two nodes, and say which nodes must be run."""
        end, cost = self._end, self._log_cost
        mixed = _doubled(end, np.minimum) != _doubled(end, np.maximum)
        steep = _doubled(cost, np.maximum) - _doubled(cost, np.minimum) > COST_CONTRAST
        self._end = _doubled(end, lambda first, _: first)
        self._log_cost = _doubled(cost, lambda first, second: (first + second) / 2)
        self._tried = _doubled(self._tried, lambda first, _: np.zeros_like(first))
        return np.asarray(~self._tried & (everywhere | _widened(mixed) | steep))

    def findings(self) -> Basins:
        end, log_cost, known = self._end, self._log_cost, self._ends.known
        settled = np.array([False, *(ending in SAME_PLACE for ending, _ in known)])[end]
        sample = log_cost[settled][:: 1 + end.size // 5000]
        # A few starts on a border take far longer than all the rest, and would use up the shades.
        low, high = np.quantile(sample, [0.005, 0.98]) if len(sample) else (0.0, 0.0)
        spare = max(0.0, np.log(LEAST_RATIO) - (high - low)) / 2
        low, high = low - spare, high + spare
        shade = np.clip((log_cost - low) / (high - low), 0, 1)
        return Basins(
            corners=corners_of(self._window),
            columns=end.shape[1],
            rows=end.shape[0],
            end=b64encode(end.tobytes()).decode(),
            shade=b64encode((255 * shade).astype(np.uint8).tobytes()).decode(),
            ends=self._ends.named(),
            cheapest=float(np.exp(low)),
            dearest=float(np.exp(high)),
            curve=self._curve,
            edges=self._edges,
        )


def _doubled(grid: NDArray[Any], between: Callable[[Any, Any], Any]) -> NDArray[Any]:
    """The grid with a new node between each two, both ways."""
    for _ in range(2):
        finer = np.empty((2 * len(grid) - 1, grid.shape[1]), grid.dtype)
        finer[::2], finer[1::2] = grid, between(grid[:-1], grid[1:])
        grid = finer.T
    return grid


def _widened(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """With each node's eight neighbours."""
    for _ in range(2):
        padded = np.pad(mask, ((1, 1), (0, 0)))
        mask = (padded[:-2] | mask | padded[2:]).T
    return mask
