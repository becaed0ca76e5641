"""Tells which runs ended at the same place, whatever the units and the origin, and names those places."""

from dataclasses import dataclass
from zlib import crc32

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
LETTERS = "ABCDEF"
HUES = 8
CELLS = 200


@dataclass(frozen=True)
class End:
    """`place` is on the map. Failures have none, nor have stationary points once there are too many.

    `hue` numbers its colour among those of its ending. Only a few minima have a `letter`.
    """

    ending: Ending
    place: list[float] | None
    hue: int
    letter: str


class EndList:
    """The different ends, in the order in which they were found."""

    def __init__(self, scene: Scene, window: Window) -> None:
        self._f = scene.objective
        self._box = np.reshape(window, (2, 2))[: len(self._f.variables)]
        self.known: list[tuple[Ending, list[float] | None]] = []
        self._fixed = 0

    def fix_names(self) -> None:
        """The ends known now are named from left to right, and no later one changes their names."""
        self._fixed = len(self.known)

    def named(self) -> list[End]:
        """None until the names are fixed. A later end's hue depends on its place, and not on when it was found."""
        fixed: dict[Ending, list[list[float]]] = {}
        for ending, place in self.known[: self._fixed]:
            fixed.setdefault(ending, []).extend([place] if place else [])
        for places in fixed.values():
            places.sort(key=self._cell)
            # Those that a leap has found far away must not use up the letters.
            if len(places) > len(LETTERS):
                places[:] = filter(self._shows, places)
        ends = []
        for ending, place in self.known if self._fixed else []:
            peers = fixed.get(ending, [])
            few = len(peers) <= len(LETTERS)
            if place in peers:
                hue = peers.index(place)
                letter = LETTERS[hue] if ending == "minimum" and few and len(peers) > 1 else ""
            else:
                hue, letter = HUES - 1 if few or not place else crc32(repr(self._cell(place)).encode()), ""
            ends.append(End(ending, place, hue % HUES, letter))
        return ends

    def _shows(self, place: list[float]) -> bool:
        return all(0 <= each <= CELLS for each in self._cell(place))

    def _cell(self, place: list[float]) -> list[float]:
        """On a coarse grid whose lines avoid round numbers, so that rounding does not change it."""
        shares = (place[: len(self._box)] - self._box[:, 0]) / np.ptp(self._box, axis=1)
        return [float(each) for each in np.floor(CELLS * shares + 0.382)]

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
