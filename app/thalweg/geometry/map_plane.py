"""The plane through the problem's space that the map shows."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from thalweg.core.errors import InputError, nearest
from thalweg.core.text import Text, number
from thalweg.core.validation import Model
from thalweg.core.vector import Matrix, Vector
from thalweg.scene.plane import Plane
from thalweg.scene.scene import Scene

UNNAMED = (Text(""), Text(""))


class Cut(Model):
    """The plane for 3 to 10 coordinates. It depends on the runs, so the page holds it still during a drag."""

    origin: tuple[float, ...]
    basis: tuple[tuple[float, ...], tuple[float, ...]]


def plane_of(scene: Scene, cut: Cut | None) -> Plane:
    size = len(scene.start_point)
    if size <= 2:
        # With one variable the second axis is f, and no direction of the problem.
        return Plane(np.zeros(size), np.eye(2, size), UNNAMED)
    if scene.plane:
        return scene.plane
    if cut is None or {len(cut.origin), *map(len, cut.basis)} != {size}:
        raise InputError(Text("The map's plane does not match the problem."), "cut")
    return Plane(np.array(cut.origin), np.array(cut.basis), UNNAMED)


def along_coordinates(variables: Sequence[str], chosen: Sequence[str], through: Vector) -> tuple[Plane, Text]:
    """The plane of two coordinates, and a note on where the others are held."""
    for name in chosen:
        if name not in variables:
            guess = nearest(name, [*variables, "path"])
            message = Text("There is no coordinate “{name}”. Did you mean “{guess}”?", name=name, guess=guess)
            raise InputError(message, "view.plane")
    pair = list(dict.fromkeys([*chosen, *variables]))[:2]
    basis = np.eye(len(variables))[[variables.index(name) for name in pair]]
    held = ", ".join(f"{name} = {number(x)}" for name, x in zip(variables, through, strict=True) if name not in pair)
    names = (Text("{name}", name=pair[0]), Text("{name}", name=pair[1]))
    return Plane(through - through @ basis.T @ basis, basis, names), Text("A slice at {held}", held=held)


def fitted(points: Matrix, through: Vector) -> tuple[Plane, Text]:
    """The plane through a point that lies closest to the paths."""
    offsets = np.vstack([points - through, np.zeros((2, len(through)))])
    basis = _upright(np.linalg.svd(offsets, False)[2][:2])
    note = Text("Holds {share}% of the paths' spread", share=number(100 * _share_held(offsets, basis), 3))
    return Plane(through, basis, (Text("direction 1"), Text("direction 2"))), note


def _upright(basis: Matrix) -> Matrix:
    """The same plane, turned to the two coordinates that it shows best. Principal axes would spin with the start."""
    pair = max(combinations(range(basis.shape[1]), 2), key=lambda pair: abs(np.linalg.det(basis[:, pair])))
    left, _, right = np.linalg.svd(basis[:, pair])
    return np.asarray((left @ right).T @ basis)


def _share_held(offsets: Matrix, basis: Matrix) -> float:
    """Each coordinate that moves counts alike, or one with large units would make any plane seem perfect."""
    spreads, missed = (offsets**2).sum(axis=0), ((offsets - offsets @ basis.T @ basis) ** 2).sum(axis=0)
    moving = spreads > 1e-20 * spreads.max()
    return 1 - float(np.minimum(missed[moving] / spreads[moving], 1).mean()) if moving.any() else 1.0
