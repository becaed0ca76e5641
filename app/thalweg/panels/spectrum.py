"""H's eigenvalues: all of them where a family knows them, and else the largest along a run."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from thalweg.geometry.shapes import Finite, FiniteRows
from thalweg.numerics.directions import generic_direction
from thalweg.numerics.lanczos import top_eigenvalues
from thalweg.panels.paths import whole_run
from thalweg.problems.families import FamilyProblem
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.runs.result import Points

MOST_SHOWN = 300
TOP_COUNT = 5
# Lanczos keeps a vector for each step, so in many dimensions it takes fewer.
MOST_STEPS, FEWEST_STEPS, KEPT_ENTRIES = 60, 20, 10_000_000
# So many of a run's rows are examined, as far as this much `Work` allows.
MOST_ROWS, FEWEST_ROWS, WORK = 40, 6, 2e9


@dataclass(frozen=True)
class Eigenvalues:
    """`ranked` holds rows of a rank, from 1, and H's eigenvalue at the minimum. It is thinned, or empty if unknown."""

    ranked: FiniteRows
    distinct: int
    type: Literal["eigenvalues"] = "eigenvalues"


class SpectrumRequest(Request):
    type: Literal["spectrum"] = "spectrum"
    problem: FamilyProblem

    def answer(self) -> Job:
        if (values := self.problem.spectrum()) is None:
            yield [Eigenvalues(np.empty((0, 2)), 0)]
            return
        ranks = np.linspace(0, len(values) - 1, min(len(values), MOST_SHOWN)).round().astype(int)
        yield [Eigenvalues(np.column_stack([ranks + 1, values[ranks]]), len(np.unique(values)))]


@dataclass(frozen=True)
class TopEigenvalues:
    """For some `rows` of one run, H's largest eigenvalues in falling order. It holds all that are known so far."""

    run: int
    rows: Finite
    values: Points
    type: Literal["top_eigenvalues"] = "top_eigenvalues"


class CurvatureRequest(Request):
    background: ClassVar[bool] = True
    type: Literal["curvature"] = "curvature"
    scene: RunnableScene

    def answer(self) -> Job:
        scene, f, size = self.scene, self.scene.objective, len(self.scene.start_point)
        if not scene.methods:
            return
        run = min(scene.view.run, len(scene.methods) - 1)
        points = (yield from whole_run(scene, run)).whole_points()
        steps = int(np.clip(KEPT_ENTRIES // size, FEWEST_STEPS, MOST_STEPS))
        count = int(np.clip(WORK / (steps * f.work.gradient), FEWEST_ROWS, MOST_ROWS))
        # Closer together at the start, where the curvature changes fastest.
        chosen = np.unique(np.rint(np.linspace(0, 1, count) ** 1.5 * (len(points) - 1)).astype(int))
        rows, found = np.array([*points])[chosen], []
        for row in rows:
            found.append(np.full(TOP_COUNT, np.nan))
            for top in top_eigenvalues(f.multiplier(points[row]), generic_direction(size), TOP_COUNT, steps, f.epsilon):
                found[-1] = top
                yield ()
            yield [TopEigenvalues(run, rows[: len(found)], np.array(found))]
