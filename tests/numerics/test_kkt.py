import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.numerics.kkt import kkt_at
from thalweg.problems.formula import FormulaProblem


def conditions(programme, p, **options):
    f, p = FormulaProblem(formula=programme).objective(), np.array(p, float)
    return kkt_at(f.constraints, p, f.gradient(p), **options)


def test_a_corner_that_is_no_minimum_has_a_negative_multiplier():
    kkt = conditions("3x - 2y s.t. x >= 0, y >= 0, x <= 5", [0, 0])
    assert kkt.active.tolist() == [True, True, False]
    assert_allclose([kkt.multipliers, kkt.cone_multipliers], [[3, -2, 0], [3, 0, 0]])
    assert kkt.residuals == pytest.approx((0, 0, 2, 0))


def test_the_residuals_beside_an_edge():
    kkt = conditions("4x + 3y s.t. x >= 0, y = 1", [0.01, 1.5], reach=0.1)
    assert kkt.violated.tolist() == [False, True]
    assert kkt.residuals == pytest.approx((0, 0.5, 0, 1.5))


@pytest.mark.parametrize("seed", range(20))
def test_the_cones_multipliers_give_its_nearest_point(seed):
    random = np.random.default_rng(seed)
    rows = [f"{a}*x + {b}*y" for a, b in random.normal(size=(random.integers(2, 6), 2))]
    kkt = conditions(f"{rows[0]} s.t. " + ", ".join(f"{row} <= 0" for row in rows[1:]), [0, 0])
    multipliers, left = kkt.cone_multipliers, kkt.left_over(kkt.cone_multipliers)
    assert (multipliers >= 0).all() and (kkt.J @ left >= -1e-10).all()
    assert_allclose(multipliers * (kkt.J @ left), 0, atol=1e-9)
