import numpy as np
import pytest
from numpy.testing import assert_allclose

from methods.support import cosines, random_quadratic
from thalweg.numerics.inner_cg import KEPT_LEGS, inner_cg


@pytest.mark.parametrize("n", range(1, 7))
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_n_conjugate_legs_solve_the_model(n, scale):
    f, p = random_quadratic(n, n)
    with np.errstate(over="ignore"):
        descent = inner_cg((scale * f.A).dot, scale * f.gradient(p), n, 1e-12)
    assert_allclose(descent.s, -p, atol=1e-8)
    assert_allclose(cosines(np.array([leg.d / scale for leg in descent.legs]), f.A), np.eye(n), atol=1e-7)


@pytest.mark.parametrize("distinct", [1, 2, 5])
def test_it_takes_as_many_legs_as_there_are_distinct_eigenvalues(distinct):
    eigenvalues = 1.0 + np.arange(100) % distinct
    assert inner_cg(lambda d: eigenvalues * d, np.ones(100), 100, 1e-10).count == distinct


def test_it_stops_at_negative_curvature_unless_told_to_climb():
    H, g = np.diag([2.0, -1.0]), np.array([2.0, 1.0])
    stopped = inner_cg(H.dot, g, 2, 1e-12)
    assert (stopped.count, stopped.tried) == (1, 2) and stopped.curvature < 0
    assert_allclose(inner_cg(H.dot, g, 2, 1e-12, climb=True).s, [-1, 1])


def test_only_the_first_legs_are_kept():
    descent = inner_cg(lambda d: np.geomspace(1, 1e4, 100) * d, np.ones(100), 50, 0)
    assert (descent.count, len(descent.legs)) == (50, KEPT_LEGS)
