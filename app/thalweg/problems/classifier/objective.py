"""The cross-entropy of a fully connected network, with its derivatives by backpropagation."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from thalweg.core.objective import Objective, Work
from thalweg.core.vector import Array, Matrix, Multiply, Vector
from thalweg.problems.classifier.activations import Activation
from thalweg.problems.classifier.examples import Examples
from thalweg.problems.families.family import CHUNK_ENTRIES, coordinate_names

# A layer's weights W, and its biases b as a column.
Layer = tuple[Array, Array]


def weight_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))


class CrossEntropy(Objective):
    """The coordinates are each layer's W, row by row, and then its b, as in PyTorch.

    Signals have a row for each unit and a column for each example. They are computed in the given precision.
    """

    is_network = True

    def __init__(
        self, examples: Examples, sizes: Sequence[int], activation: Activation, precision: str, seed: int = 0
    ) -> None:
        self.examples, self.sizes, self.seed = examples, sizes, seed
        self.variables, self.row_count = coordinate_names(weight_count(sizes)), len(examples.labels)
        self._activation, self._type = activation, np.dtype(precision)
        self.epsilon = float(np.finfo(self._type).eps)
        # A probability below e to this power counts as 0, since arithmetic near underflow is very slow.
        self._least_logit = math.log(np.finfo(self._type).tiny) / 2
        self._inputs = self._signals(examples.points)
        self._truth = (np.arange(sizes[-1])[:, None] == examples.labels).astype(self._type)

    @property
    def entries(self) -> int:
        # In a product of matrices, many multiplications take the time of one other operation.
        return self.row_count * (sum(self.sizes) + len(self.variables) // 16)

    @property
    def work(self) -> Work:
        return Work(2 * self.entries, 20_000 * len(self.sizes) + 6 * self.entries)

    @property
    def filters(self) -> list[tuple[int, ...]]:
        return [shape for inputs, outputs in pairwise(self.sizes) for shape in ((outputs, inputs), (outputs,))]

    def start(self) -> Vector:
        """Weights of variance gain² / inputs (LeCun and others, 1998). The biases spread the units out."""
        random, gain = np.random.default_rng([self.seed, 1]), self._activation.gain
        layers = (
            (random.normal(0, gain / math.sqrt(inputs), (outputs, inputs)), random.normal(0, 0.5, outputs))
            for inputs, outputs in pairwise(self.sizes)
        )
        return _joined(layers).astype(self._type).astype(float)

    def subset(self, rows: NDArray[np.intp]) -> "CrossEntropy":
        part = copy(self)
        part.row_count, part._inputs, part._truth = len(rows), self._inputs[:, rows], self._truth[:, rows]
        return part

    def probabilities(self, p: Vector, points: Array) -> Array:
        """Each class's probability at points in the inputs' own units. The last axis holds inputs, and then classes."""
        layers, rows = self._layers(p), points.reshape(-1, self.sizes[0])
        chunks = np.array_split(rows, 1 + len(rows) * max(self.sizes) // CHUNK_ENTRIES)
        logits = np.hstack([self._forward(layers, self._signals(chunk))[-1] for chunk in chunks])
        odds = np.exp(logits - logits.max(axis=0), dtype=float)
        return np.asarray((odds / odds.sum(axis=0)).T.reshape(*points.shape[:-1], -1))

    def value(self, p: Vector) -> float:
        return float(self._loss(self._forward(self._layers(p), self._inputs)[-1])[0])

    def values(self, points: Matrix) -> Array:
        chunks = np.array_split(points, 1 + len(points) * self.row_count * max(self.sizes) // CHUNK_ENTRIES)
        return np.concatenate([self._loss(self._forward(self._layers(chunk), self._inputs)[-1])[0] for chunk in chunks])

    def gradient(self, p: Vector) -> Vector:
        return self.value_and_gradient(p)[1]

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        at = _Pass(self, p)
        return at.value, at.pulled_back(at.error)

    def multiplier(self, p: Vector) -> Multiply:
        """The change in each factor of the gradient along d: Pearlmutter's (1994) exact product."""
        at = _Pass(self, p)
        errors = at.backward(at.error)
        bends = [
            W.T @ error * self._activation.bend(a)
            for (W, _), error, a in zip(at.layers[1:], errors[1:], at.signals[1:], strict=True)
        ]

        def multiply(d: Vector) -> Vector:
            moves = self._layers(d)
            changes = [*at.changes(moves)]
            change, parts = at.curved(changes[-1]), []
            for k in reversed(range(len(moves))):
                dW, db = change @ at.signals[k].T, change.sum(axis=1)
                if k:
                    slope, below = at.slopes[k - 1], changes[k - 1]
                    dW += errors[k] @ (slope * below).T
                    change = (at.layers[k][0].T @ change + moves[k][0].T @ errors[k]) * slope + bends[k - 1] * below
                parts.append((dW, db))
            return _joined(reversed(parts)) / self.row_count

        return multiply

    def product(self, p: Vector, d: Vector) -> Vector:
        return self.multiplier(p)(d)

    def hessian(self, p: Vector) -> Matrix:
        H = np.array([*map(self.multiplier(p), np.eye(len(p)))])
        return np.asarray((H + H.T) / 2)

    def gauss_newton(self, p: Vector) -> Multiply:
        """One pass forwards for Jd and one backwards for Jᵀ. Schraudolph (2002)."""
        at = _Pass(self, p)
        return lambda d: at.pulled_back(at.curved([*at.changes(self._layers(d))][-1]))

    def gauss_newton_diagonal(self, p: Vector) -> Vector:
        """Exact: ∇²ℓ is the mean of eeᵀ, with e the error for a label drawn from the network's own probabilities."""
        at, classes = _Pass(self, p), np.eye(self.sizes[-1], dtype=self._type)
        squares = [np.zeros((size, self.row_count), self._type) for size in self.sizes[1:]]
        for label, chance in zip(classes, at.chances, strict=True):
            for total, error in zip(squares, at.backward(at.chances - label[:, None]), strict=True):
                total += chance * error * error
        return _mean_gradient(squares, map(np.square, at.signals))

    def _signals(self, points: Matrix) -> Matrix:
        return np.ascontiguousarray(self.examples.standardised(points).T, self._type)

    def _layers(self, p: Array) -> list[Layer]:
        """Of a point, or of each row."""
        p, layers, lead = p.astype(self._type), [], p.shape[:-1]
        for inputs, outputs in pairwise(self.sizes):
            end = outputs * inputs
            layers.append((p[..., :end].reshape(*lead, outputs, inputs), p[..., end : end + outputs, None]))
            p = p[..., end + outputs :]
        return layers

    def _forward(self, layers: list[Layer], inputs: Matrix) -> list[Array]:
        """What goes into each layer, and last the logits."""
        signals = [inputs]
        for depth, (W, b) in enumerate(layers, 1):
            z = W @ signals[-1]
            z += b
            signals.append(self._activation.apply(z) if depth < len(layers) else z)
        return signals

    def _from_truth(self, logits: Array) -> Array:
        """Less the true class's logit. This keeps the digits of a loss that is nearly 0."""
        return np.asarray(logits - (logits * self._truth).sum(axis=-2, keepdims=True))

    def _loss(self, logits: Array) -> tuple[Array, Array]:
        """The mean loss, and probabilities that are still to be divided by their sum."""
        margins = self._from_truth(logits)
        top = margins.max(axis=-2)
        margins -= top[..., None, :]
        odds = np.exp(np.maximum(margins, self._least_logit)) * (margins > self._least_logit)
        losses = top + np.log1p(np.expm1(-top) + (odds * (1 - self._truth)).sum(axis=-2))
        return losses.mean(axis=-1, dtype=float), odds


class _Pass:
    """What a pass forwards at one point leaves for the derivatives. An error is ℓ's gradient in a layer's sums."""

    def __init__(self, f: CrossEntropy, p: Vector) -> None:
        self._f, self.layers = f, f._layers(p)
        *self.signals, logits = f._forward(self.layers, f._inputs)
        value, odds = f._loss(logits)
        self.value, self.chances = float(value), odds / odds.sum(axis=0)
        wrong = self.chances * (1 - f._truth)
        self.error = wrong - f._truth * wrong.sum(axis=0)
        self.slopes = [*map(f._activation.slope, self.signals[1:])]

    def backward(self, error: Matrix) -> list[Matrix]:
        """Each layer's error, from the last one's."""
        errors = [error]
        for (W, _), slope in zip(self.layers[:0:-1], self.slopes[::-1], strict=True):
            errors.append(W.T @ errors[-1] * slope)
        return errors[::-1]

    def pulled_back(self, error: Matrix) -> Vector:
        """Jᵀ times the last layer's error, as a mean over the examples."""
        return _mean_gradient(self.backward(error), self.signals)

    def changes(self, moves: list[Layer]) -> Iterator[Matrix]:
        """How each layer's sums change as the weights move."""
        change = moves[0][0] @ self.signals[0] + moves[0][1]
        yield change
        for (W, _), (dW, db), a, slope in zip(self.layers[1:], moves[1:], self.signals[1:], self.slopes, strict=True):
            yield (change := W @ (slope * change) + dW @ a + db)

    def curved(self, change: Matrix) -> Matrix:
        """∇²ℓ times a change in the logits."""
        weighted = self.chances * self._f._from_truth(change)
        return np.asarray(weighted - self.chances * weighted.sum(axis=0))


def _mean_gradient(errors: list[Matrix], signals: Iterable[Matrix]) -> Vector:
    layers = ((error @ a.T, error.sum(axis=1)) for error, a in zip(errors, signals, strict=True))
    return _joined(layers) / int(errors[0].shape[1])


def _joined(layers: Iterable[Layer]) -> Vector:
    return np.concatenate([part.ravel() for layer in layers for part in layer], dtype=float)
