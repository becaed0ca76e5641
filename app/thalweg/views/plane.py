"""The plane through the problem's space that the map shows."""

from collections.abc import Sequence

import numpy as np

from thalweg.core.errors import InputError, nearest
from thalweg.core.model import Model
from thalweg.core.text import Text, number
from thalweg.core.vector import Matrix, Vector
from thalweg.runs.plane import Plane, plane_for
from thalweg.runs.scene import Scene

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
    if plane := plane_for(scene.objective, scene.start_point):
        return plane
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
    _, spreads, directions = np.linalg.svd(np.vstack([points - through, np.zeros((2, len(through)))]), False)
    basis = directions[:2] * np.sign(directions[[0, 1], np.abs(directions[:2]).argmax(axis=1)])[:, None]
    share = (spreads[:2] ** 2).sum() / (spreads**2).sum() if spreads.any() else 1.0
    note = Text("The plane that best fits the paths holds {share}% of their spread", share=number(100 * share, 3))
    return Plane(through, basis, (Text("first principal direction"), Text("second principal direction"))), note
