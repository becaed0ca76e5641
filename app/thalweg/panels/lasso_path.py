"""The minimum against the regulariser's weight."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.regulariser import Regulariser
from thalweg.core.text import Text
from thalweg.core.vector import Vector, same
from thalweg.panels.convergence import minimum_from
from thalweg.problems.regularised import Regularised, weight_range
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.protocol.slices import Sliced
from thalweg.runs.result import Column, Points

# With more coordinates than this the lines could not be told apart.
MOST_LINES = 100
EVEN_WEIGHTS = 33
# Between two weights that hold different coordinates at 0, so many more are tried, to sharpen the corner.
HALVINGS, MOST_WEIGHTS = 6, 120


@dataclass(frozen=True)
class LassoPath:
    """`lines` has each coordinate's value at each of the `weights`. It is null where no minimum was found."""

    weights: Column
    lines: Points
    names: list[str]
    type: Literal["lasso_path"] = "lasso_path"


class LassoPathRequest(Request):
    """The scene's own weight makes no difference."""

    background = True

    type: Literal["lasso_path"] = "lasso_path"
    scene: RunnableScene

    def answer(self) -> Job:
        f, p = self.scene.objective.smooth, self.scene.start_point
        if not (given := getattr(self.scene.problem, "regulariser", None)):
            raise InputError(Text("Choose a regulariser to see its path."), "problem")
        if len(p) > MOST_LINES:
            raise InputError(Text("The path shows at most {limit} coordinates.", limit=MOST_LINES), "problem")
        minima: dict[float, Vector] = {}

        def solve(weight: float, start: Vector) -> Sliced[Vector]:
            whole = Regularised(f, Regulariser(norm=given.norm, weight=weight)) if weight else f
            found = yield from minimum_from(whole, start if np.isfinite(start).all() else p)
            minima[weight] = np.full(len(p), np.nan) if found is None else found
            return minima[weight]

        def reply() -> list[object]:
            weights = sorted(minima)
            return [LassoPath(np.array(weights), np.array([minima[w] for w in weights]).T, list(f.variables))]

        # Each begins where the one before ended.
        last = p
        for weight in np.linspace(0, weight_range(f, given.norm, p), EVEN_WEIGHTS).tolist():
            last = yield from solve(weight, last)
        for _ in range(HALVINGS):
            yield reply()
            for low, high in pairwise(sorted(minima)):
                if len(minima) < MOST_WEIGHTS and not same(np.sign(minima[low]), np.sign(minima[high])):
                    yield from solve((low + high) / 2, minima[high])
        yield reply()
