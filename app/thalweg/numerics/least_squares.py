"""Steps that minimise ‖r + Js‖, damped or not. None solves with JᵀJ, which would square the condition number."""

import math

import numpy as np

from thalweg.core.vector import Matrix, Vector, norm

MOST_SOLVES = 30
# A step may exceed its bound by this factor. Meeting the bound exactly would only cost more solves.
SLACK = 1.1


def rotated(r: Vector, J: Matrix) -> tuple[Vector, Matrix]:
    """At most n rows that pose the same problem, so that each later solve costs little."""
    triangle = _triangle(np.concatenate([J.T, r[None]]).T)[: J.shape[1]]
    return triangle[:, -1], triangle[:, :-1]


def best_step(r: Vector, J: Matrix, epsilon: float) -> Vector:
    """Columns are scaled alike first, or a parameter in small units would pass for one that has no effect."""
    scales = np.abs(J).max(axis=0)
    scales[scales == 0] = 1
    s: Vector = np.linalg.lstsq(J / scales, -r, epsilon * max(J.shape))[0] / scales
    return s


def bounded_step(r: Vector, J: Matrix, D: Vector, radius: float, epsilon: float) -> tuple[Vector, float]:
    """The s that minimises ‖r + Js‖² + λ‖Ds‖², and its λ: about the least for which ‖Ds‖ ≤ `radius`.

    1/‖Ds‖ is concave and nearly straight in λ, so from below Newton's method closes in fast.
    """
    n, J = len(D), J / D
    # With the rows of √λ·I on top, a column that is tiny beside them keeps its digits.
    rows = np.zeros((n + len(J), n + 1))
    rows[n:, :n], rows[n:, n] = J, -r
    root = epsilon * min([max(size, 1e-100) for size in np.abs(J).max(axis=0).tolist() if size], default=1.0)
    for _ in range(MOST_SOLVES):
        np.fill_diagonal(rows[:n], root)
        R = _triangle(rows)
        inverse = np.linalg.inv(R[:n, :n])
        z, damping = inverse @ R[:n, n], root * root
        if not (length := norm(z)) > SLACK * radius:
            break
        root = math.hypot(root, math.sqrt(length / radius - 1) / norm((z / length) @ inverse))
    return z / D, damping


def _triangle(A: Matrix) -> Matrix:
    """The R of A = QR. On a small A, NumPy takes as long to clear the lower half as to factorise."""
    R: Matrix = np.linalg.qr(A, mode="raw")[0].T[: A.shape[1]].copy()
    for row in range(1, len(R)):
        R[row, :row] = 0
    return R
