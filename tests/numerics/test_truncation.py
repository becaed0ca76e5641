import numpy as np
import pytest
from numpy.testing import assert_allclose

from methods.support import cosines, random_quadratic
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.truncation import truncated


@pytest.mark.parametrize("n", range(1, 7))
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_n_conjugate_legs_solve_the_model(n, scale):
    f, p = random_quadratic(n, n)
    legs = []
    with np.errstate(over="ignore"):
        descent = truncated(inner_cg, (scale * f.A).dot, scale * f.gradient(p), n, 1e-12, record=legs)
    assert_allclose(descent.s, -p, atol=1e-8)
    assert_allclose(cosines(np.array([leg.d / scale for leg in legs]), f.A), np.eye(n), atol=1e-7)


@pytest.mark.parametrize("distinct", [1, 2, 5])
def test_it_takes_as_many_legs_as_there_are_distinct_eigenvalues(distinct):
    eigenvalues = 1.0 + np.arange(100) % distinct
    assert truncated(inner_cg, lambda d: eigenvalues * d, np.ones(100), 100, 1e-10).count == distinct


def test_it_stops_at_negative_curvature_unless_told_to_climb():
    H, g = np.diag([2.0, -1.0]), np.array([2.0, 1.0])
    stopped = truncated(inner_cg, H.dot, g, 2, 1e-12)
    assert (stopped.count, stopped.tried) == (1, 2) and stopped.curvature < 0
    assert_allclose(truncated(inner_cg, H.dot, g, 2, 1e-12, climb=True).s, [-1, 1])
