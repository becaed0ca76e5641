"""Where a plane meets the edges of the constraints, and what lies beyond them."""

from dataclasses import dataclass

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.vector import Array, Matrix
from thalweg.geometry.boundaries import GAP, boundaries, unit_grid
from thalweg.runs.result import Points
from thalweg.scene.plane import Plane
from thalweg.scene.view import Window

NODES = 128
NUDGE = np.array([1e-6, 0.62e-6])
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
LONGEST_LABEL = 30


@dataclass(frozen=True)
class Edge:
    """One link's edge: the `points` where the other inequalities hold, and those `beyond`. NaN breaks a line."""

    label: str
    equality: bool
    points: Points
    beyond: Points


@dataclass(frozen=True)
class Region:
    """`outside` has closed rings, with holes wound the other way. Filled as one path, they give the union."""

    edges: list[Edge]
    outside: Points


def subscript(index: int) -> str:
    return str(index + 1).translate(SUBSCRIPTS)


def label_of(constraints: Constraints, index: int) -> str:
    text = constraints.names[index]
    return f"c{subscript(index)}: {text}" if len(text) <= LONGEST_LABEL else f"c{subscript(index)}"


@np.errstate(all="ignore")
def region_in(constraints: Constraints, plane: Plane, window: Window) -> Region:
    """A place where a constraint has no value is outside. An equality has an edge, and nothing is outside it."""
    low, sides = np.array(window[::2]), np.subtract(window[1::2], window[::2])

    def values(shares: Array) -> Matrix:
        return constraints.values(plane.lift(low + shares * sides))

    def placed(shares: Matrix) -> Matrix:
        """With no more digits than a screen can use, since they are sent on every move of a drag."""
        return np.asarray((low + shares * sides).round(6 - int(np.log10(sides.min()))))

    count = 2 if constraints.linear.all() else NODES
    grid = values(unit_grid(count)).T.reshape(-1, count, count)
    # Only the corners decide where a straight edge runs.
    grids = [c[:: count - 1, :: count - 1] if linear else c for c, linear in zip(grid, constraints.linear, strict=True)]
    found = boundaries(lambda shares, owners: values(shares)[np.arange(len(owners)), owners], grids)
    # Where c changes sign at a pole or a jump, or loses its value, an equality does not hold.
    lines = [each.zeros if equal else each.line for each, equal in zip(found, constraints.equality, strict=True)]
    edges = []
    for index, line in enumerate(lines):
        line = _straight(line) if constraints.linear[index] else line
        others = ~constraints.equality & (np.arange(len(lines)) != index)
        kept, beyond = line, GAP
        if others.any() and len(line):
            # A constraint that repeats this one is 0 along it, but for far less than its change over a pixel.
            c, beside = np.split(values(np.vstack([line, line + NUDGE]))[:, others], 2)
            kept, beyond = _split(line, c - np.nan_to_num(np.abs(beside - c)))
        label, equality = label_of(constraints, index), bool(constraints.equality[index])
        edges.append(Edge(label, equality, placed(_tidy(kept)), placed(_tidy(beyond))))
    rings = [each.rings for each, equal in zip(found, constraints.equality, strict=True) if not equal]
    return Region(edges, placed(np.vstack([GAP, *rings])))


def _straight(line: Matrix) -> Matrix:
    """With points all along it, at which the other constraints are tested."""
    ends = np.unique(line[np.isfinite(line[:, 0])], axis=0)
    return np.linspace(ends[0], ends[-1], NODES) if len(ends) else GAP


def _split(line: Matrix, c: Matrix) -> tuple[Matrix, Matrix]:
    """The stretches of a line where every column of c is at most 0, and the others. They meet at the corners."""
    holds = np.asarray((c <= 0).all(axis=1))
    at = np.flatnonzero(holds[:-1] != holds[1:])
    inside, outside = np.where(holds[at], [at, at + 1], [at + 1, at])
    shares = np.where(c[outside] <= 0, 1, np.nan_to_num(c[inside] / (c[inside] - c[outside]))).min(axis=1)
    corners = line[inside] + shares[:, None] * (line[outside] - line[inside])
    kept, beyond = (np.insert(np.where(part[:, None], line, np.nan), at + 1, corners, 0) for part in (holds, ~holds))
    return kept, beyond


def _tidy(line: Matrix) -> Matrix:
    """With one row of NaN for each gap."""
    known = np.isfinite(line[:, 0])
    return np.asarray(line[known | np.append(False, known[:-1])[: len(line)]])
