"""What a hidden unit does to its input."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from thalweg.core.vector import Array

ActivationName = Literal["tanh", "relu", "sigmoid"]


class Activation(NamedTuple):
    """`apply` overwrites its argument. The derivatives are in terms of its output a.

    `gain` scales the first weights, so that a signal keeps its size from layer to layer.
    """

    apply: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    bend: Callable[[Array], Array]
    gain: float


ACTIVATIONS: dict[ActivationName, Activation] = {
    "tanh": Activation(lambda z: np.tanh(z, out=z), lambda a: 1 - a * a, lambda a: 2 * a * (a * a - 1), 1),
    "relu": Activation(lambda z: np.maximum(z, 0, out=z), np.sign, np.zeros_like, 2**0.5),
    "sigmoid": Activation(
        lambda z: (1 + np.tanh(z / 2)) / 2, lambda a: a * (1 - a), lambda a: a * (1 - a) * (1 - 2 * a), 4
    ),
}
