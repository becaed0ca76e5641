"""Tells which runs ended at the same place."""

import numpy as np

from thalweg.experiments.trials import Ending, Outcome
from thalweg.scene.scene import Scene
from thalweg.scene.view import Window

# A node's end is a byte, and some are kept for the endings that have no place.
MOST_PLACES = 240
# Ends closer than this share of the window are one. A flat point is located far less sharply.
SAME_PLACE: dict[Ending, float] = {"minimum": 1e-3, "saddle": 1e-3, "maximum": 1e-3, "flat": 2e-2}


class EndList:
    """The different ends, in the order in which they were found."""

    def __init__(self, scene: Scene, window: Window) -> None:
        self._f = scene.objective
        self._spans = window[1] - window[0], window[3] - window[2]
        self._reach = max(map(abs, window[:2])), max(map(abs, window[2:]))
        self.known: list[tuple[Ending, list[float] | None]] = []

    def number_of(self, outcome: Outcome) -> int:
        """Counted from 1."""
        ending, point = outcome.ending, [outcome.x, outcome.y][: len(self._f.variables)]
        if ending in SAME_PLACE:
            # However far the window is zoomed in, a run stops at only so many digits.
            slack = [
                SAME_PLACE[ending] * self._spans[i] + 1e-5 * (abs(x) + self._reach[i]) for i, x in enumerate(point)
            ]
            for number, (other, place) in enumerate(self.known, 1):
                if other == ending and place and all(abs(x - place[i]) <= slack[i] for i, x in enumerate(point)):
                    return number
            if len(self.known) < MOST_PLACES:
                self.known.append((ending, point if len(point) == 2 else [*point, self._f.value(np.array(point))]))
                return len(self.known)
        if (ending, None) not in self.known:
            self.known.append((ending, None))
        return self.known.index((ending, None)) + 1
