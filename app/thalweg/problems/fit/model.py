"""A model with its loss: all that holds for any rows."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.vector import Array, Matrix, Vector
from thalweg.problems.autodiff.compiler import Kernel
from thalweg.problems.fit.kernels import ModelKernels, loss_kernels
from thalweg.problems.fit.losses import Logistic, Loss, Squared
from thalweg.problems.fit.model_structure import log_odds
from thalweg.problems.formula.objective import FormulaKernels
from thalweg.problems.formula.program import Program
from thalweg.problems.formula.reading import Reading, read
from thalweg.problems.formula.tree import Node, is_linear, substituted

# No name that can be typed has a space in it.
OBSERVED = "observed value"
# Points times rows in one pass. Arrays of this size stay in the processor's cache.
CHUNK = 16_000


class FitModel:
    """Data comes as `rows`: one line for each input and then one for the observed values."""

    def __init__(self, reading: Reading, inputs: Sequence[str], parameters: Sequence[str], loss: Loss) -> None:
        self.inputs, self.parameters, self.loss = inputs, parameters, loss
        fixed = {name: Node("number", (), 0, repr(value)) for name, value in reading.defaults.items()}
        tree = substituted(reading.tree, fixed)
        odds = log_odds(tree) if isinstance(loss, Logistic) else None
        self.gives_log_odds = isinstance(loss, Logistic) and odds is None
        self.tree = tree = odds or tree
        self.is_linear_least_squares = isinstance(loss, Squared) and is_linear(tree, parameters)
        self.output = Program(tree)
        self.kernels, self.loss_kernels = ModelKernels(self.output, parameters, inputs), loss_kernels(loss)

    @cached_property
    def row_kernel(self) -> Kernel:
        """One row's cost and gradient. It takes the parameters and then the row."""
        cost = substituted(read(self.loss.formula).tree, {"m": self.tree, "y": Node("name", (), 0, OBSERVED)})
        return FormulaKernels(Program(cost), self.parameters, [*self.inputs, OBSERVED]).gradient

    def predict(self, p: Vector, inputs: Sequence[Array]) -> Array:
        given = dict(zip([*self.parameters, *self.inputs], [*p, *inputs], strict=True))
        with np.errstate(all="ignore"):
            return self.loss.prediction(self.output.evaluate(given))

    def mean_costs(self, points: Matrix, rows: Matrix) -> Vector:
        """The mean cost at each point, a chunk at a time."""
        totals, outside = np.zeros(len(points)), np.asarray(np.isnan(points).any(axis=1))
        width = min(rows.shape[1], CHUNK)
        height = CHUNK // width
        with np.errstate(all="ignore"):
            for left in range(0, rows.shape[1], width):
                *inputs, observed = rows[:, None, left : left + width]
                for top in range(0, len(points), height):
                    chunk = slice(top, top + height)
                    undefined, m = self.kernels.value.on_arrays(*points[chunk].T[:, :, None], *inputs)
                    totals[chunk] += self.loss_kernels[0].on_arrays(m, observed)[0].sum(axis=1)
                    outside[chunk] |= np.atleast_2d(undefined).any(axis=1)
        return np.where(outside, np.nan, np.where(np.isnan(totals), np.inf, totals / rows.shape[1]))


@lru_cache(maxsize=256)
def read_model(text: str, known: tuple[str, ...]) -> Reading:
    try:
        # R writes y ~ a*x + b.
        return read(text if "=" in text else text.replace("~", "=", 1), known, is_model=True)
    except InputError as error:
        if error.position != text.find("=") or not error.position or text.count("=") > 1:
            raise
        message = Text("A model's left side is one name. Solve for it: write ln(y) = a*x + b as y = exp(a*x + b).")
        raise InputError(message, position=error.position) from None


@lru_cache(maxsize=256)
def fit_model(
    text: str, known: tuple[str, ...], inputs: tuple[str, ...], parameters: tuple[str, ...], loss: Loss
) -> FitModel:
    """Shared between tables, so that dragging a data point compiles nothing."""
    return FitModel(read_model(text, known), inputs, parameters, loss)
