"""The mean loss over a table's rows, as a function of the parameters."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from thalweg.core.objective import Batch, Objective
from thalweg.core.vector import Array, Matrix, Vector
from thalweg.problems.fit.kernels import Workspace
from thalweg.problems.fit.model import FitModel

SKETCHED_ROWS = 1000


class FitCost(Objective):
    """It shares buffers with its batches, and together they belong to one thread at a time."""

    fits_data = True

    def __init__(
        self, model: FitModel, rows: Matrix, seed: int = 0, workspaces: dict[int, Workspace] | None = None
    ) -> None:
        self.variables = model.parameters
        self._model, self._rows, self._seed = model, rows, seed
        self._workspaces = {} if workspaces is None else workspaces
        self.row_count: int = rows.shape[1]

    @property
    def entries(self) -> int:
        return self.row_count * len(self.variables)

    @property
    def inputs(self) -> dict[str, Vector]:
        """The data, by the names that it has in the model."""
        return dict(zip(self._model.inputs, self._rows[:-1], strict=True))

    @property
    def observed(self) -> Vector:
        return np.asarray(self._rows[-1])

    def predict(self, p: Vector, inputs: Mapping[str, ArrayLike] | None = None) -> Array:
        """The curve at the given inputs, or at the table's. An input that is left out is held at its mean."""
        given = self.inputs if inputs is None else inputs
        arrays = {name: np.asarray(values, dtype=float) for name, values in given.items()}
        shape = (self.row_count,) if inputs is None else np.broadcast_shapes(*(a.shape for a in arrays.values()))
        columns = [arrays[name] if name in arrays else column.mean() for name, column in self.inputs.items()]
        return np.broadcast_to(self._model.predict(p, columns), shape).copy()

    def value(self, p: Vector) -> float:
        return self._workspace.mean("value", self._rows, p).item()

    def gradient(self, p: Vector) -> Vector:
        return self.value_and_gradient(p)[1]

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        both = self._workspace.mean("gradient_and_value", self._rows, p)
        return both.item(-1), both[:-1]

    def hessian(self, p: Vector) -> Matrix:
        return self._workspace.mean("hessian", self._rows, p).reshape(len(p), len(p))

    def product(self, p: Vector, d: Vector) -> Vector:
        return self._workspace.mean("product", self._rows, p, d)

    def values(self, points: Matrix) -> Array:
        return self._model.mean_costs(np.asarray(points, dtype=float), self._rows)

    def residuals(self, p: Vector) -> tuple[Vector, Matrix]:
        m, J = self._workspace.output_and_jacobian(self._rows, p)
        with np.errstate(all="ignore"):
            slopes, weights = self._model.loss.slope_and_weight(m, self.observed)
            roots = np.sqrt(weights / self.row_count)
            return slopes / self.row_count / roots, J * np.where(np.isnan(m), np.nan, roots)[:, None]

    def batches(self, size: int) -> Iterator[Batch]:
        """An epoch's last batch holds what is left, as in PyTorch."""
        if size >= self.row_count:
            yield from repeat(Batch(np.arange(self.row_count), self))
        random = np.random.default_rng(self._seed)
        while True:
            order = random.permutation(self.row_count)
            for first in range(0, self.row_count, size):
                chosen = order[first : first + size]
                yield Batch(chosen, FitCost(self._model, self._rows.take(chosen, axis=1), self._seed, self._workspaces))

    def sketch(self) -> "FitCost":
        """A stand-in whose `values` are quick, for a first picture. It is this cost itself where that is quick."""
        if self.row_count <= SKETCHED_ROWS:
            return self
        middles = (np.arange(SKETCHED_ROWS) + 0.5) * self.row_count / SKETCHED_ROWS
        # Sorting spreads the sample over the range of the inputs, whatever order the rows came in.
        chosen = np.lexsort(self._rows[::-1])[middles.astype(int)]
        return FitCost(self._model, self._rows.take(chosen, axis=1), self._seed)

    @cached_property
    def _workspace(self) -> Workspace:
        if self.row_count not in self._workspaces:
            self._workspaces[self.row_count] = Workspace(self._model, self.row_count)
        return self._workspaces[self.row_count]
