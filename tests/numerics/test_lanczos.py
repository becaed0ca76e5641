import numpy as np
import pytest
from numpy.testing import assert_allclose

from methods.support import random_quadratic
from thalweg.core.vector import EPSILON
from thalweg.numerics.lanczos import largest_curvature, ritz_values


@pytest.mark.parametrize("n", range(1, 7))
def test_n_steps_give_the_whole_spectrum(n):
    f, start = random_quadratic(n, 0)
    assert_allclose(ritz_values(f.A.dot, start, n), np.linalg.eigvalsh(f.A), rtol=1e-8)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_curvature_is_a_close_estimate_from_below(sign):
    eigenvalues = sign * np.geomspace(1, 100, 1000)
    assert 95 < largest_curvature(lambda d: eigenvalues * d, 1000, EPSILON) <= 100


def test_products_with_no_value_give_no_curvature():
    assert largest_curvature(lambda d: d * np.nan, 3, EPSILON) == 0
