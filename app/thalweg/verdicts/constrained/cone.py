"""The curvature of L where constraints are touched but do not push, so that only some directions are open."""

from itertools import combinations

import numpy as np

from thalweg.core.vector import Matrix, finite

MOST_EDGES = 8
# Of a unit direction against a unit normal.
TOUCHING = 1e-9


def curvature_signs(H: Matrix, doubt: Matrix, held: Matrix, open_side: Matrix) -> set[int]:
    """The signs that dᵀHd takes where `held`·d = 0 and `open_side`·d ≤ 0. It is 0 where `doubt` in H hides it.

    On the unit sphere its extremes are eigenvectors of H within some face of that cone, so every face is tried.
    """
    if not (finite(H) and finite(doubt)):
        return {0}
    held, open_side = _unit_rows(held), _unit_rows(open_side)
    if len(open_side) > MOST_EDGES:
        signs = curvature_signs(H, doubt, held, open_side[:0])
        return signs if len(signs) < 2 else {0}
    signs = set()
    for count in range(min(len(open_side), len(H) - 1) + 1):
        for edges in combinations(open_side, count):
            _, sizes, axes = np.linalg.svd(np.vstack([np.zeros(len(H)), held, *edges]))
            Z = axes[np.count_nonzero(sizes > TOUCHING) :].T
            bends, turns = np.linalg.eigh(Z.T.dot(H).dot(Z))
            for bend, d in zip(bends, Z.dot(turns).T, strict=True):
                if any((open_side.dot(way) <= TOUCHING).all() for way in (d, -d)):
                    # Rounding also turns d a little, towards directions that curve more.
                    size = np.abs(d) + 1e-15
                    signs.add(int(np.sign(bend)) if abs(bend) > size.dot(doubt).dot(size) else 0)
    return signs


def _unit_rows(rows: Matrix) -> Matrix:
    sizes = np.hypot.reduce(rows, axis=1, initial=0)
    return np.asarray(rows[sizes > 0] / sizes[sizes > 0, None])
