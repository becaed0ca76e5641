"""Tells which runs ended at the same place, whatever the units and the origin."""

import numpy as np

from thalweg.core.vector import Vector
from thalweg.experiments.trials import Ending, Outcome
from thalweg.panels.convergence import polished
from thalweg.scene.scene import Scene
from thalweg.scene.view import Window

# A node's end is a byte, and some are kept for the endings that have no place.
MOST_PLACES = 240
# Ends further apart than this share of the picture are two. A flat point is located far less sharply.
SAME_PLACE: dict[Ending, float] = {"minimum": 1e-3, "saddle": 1e-3, "maximum": 1e-3, "flat": 2e-2}
# Ends nearer than this share are one. In between, the gradient decides.
SURELY_SAME = 1e-9


class EndList:
    """The different ends, in the order in which they were found."""

    def __init__(self, scene: Scene, window: Window) -> None:
        self._f = scene.objective
        self._box = np.reshape(window, (2, 2))[: len(self._f.variables)]
        self.known: list[tuple[Ending, list[float] | None]] = []

    def number_of(self, outcome: Outcome) -> int:
        """Counted from 1."""
        ending, point = outcome.ending, np.array([outcome.x, outcome.y][: len(self._box)])
        if ending in SAME_PLACE:
            if number := self._find(ending, point) or self._find(ending, point := polished(self._f, point)):
                return number
            if len(self.known) < MOST_PLACES:
                place = point.tolist() if len(point) == 2 else [point.item(), self._f.value(point)]
                self.known.append((ending, place))
                return len(self.known)
        if (ending, None) not in self.known:
            self.known.append((ending, None))
        return self.known.index((ending, None)) + 1

    def _find(self, ending: Ending, p: Vector) -> int:
        """The number of the known end that is this one, or 0."""
        numbers = [number for number, (other, place) in enumerate(self.known, 1) if other == ending and place]
        places = np.array([self.known[number - 1][1] for number in numbers]).reshape(-1, 2)[:, : len(p)]
        # The picture is taken to reach as far as the end.
        sides = np.maximum(self._box[:, 1], p) - np.minimum(self._box[:, 0], p)
        shares = ((np.abs(places - p) - 16 * np.spacing(np.abs(p))) / sides).max(axis=1)
        for i in np.flatnonzero(shares <= SAME_PLACE[ending]):
            if shares[i] <= SURELY_SAME or self._nothing_between(p, places[i]):
                return numbers[i]
        return 0

    def _nothing_between(self, a: Vector, b: Vector) -> bool:
        """Between two stationary points the gradient grows. Between two estimates of the same one it does not."""
        at_a, at_b, between = (np.abs(self._f.gradient(p)) for p in (a, b, a + 0.382 * (b - a)))
        # Times the window's sides, every entry has the unit of f.
        sides = np.ptp(self._box, axis=1)
        return bool(between @ sides <= 4 * (at_a + at_b) @ sides)
