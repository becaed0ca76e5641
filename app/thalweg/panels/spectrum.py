"""A family's eigenvalues, where they are known."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from thalweg.geometry.shapes import FiniteRows
from thalweg.problems.families import FamilyProblem
from thalweg.protocol.request import Job, Request

MOST_SHOWN = 300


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
