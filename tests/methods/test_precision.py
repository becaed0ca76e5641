from contextlib import suppress
from itertools import islice

import numpy as np
import pytest

from methods.support import SoftValley, method, path
from thalweg.core.errors import Stuck
from thalweg.core.meter import Meter


class SinglePrecision(SoftValley):
    """It has its minimum at (1, …, 1), and rounds its points and its answers to float32."""

    epsilon = 2.0**-23

    def value(self, p):
        return float(np.float32(super().value(p.astype(np.float32) - 1)))

    def gradient(self, p):
        return super().gradient(p.astype(np.float32) - 1).astype(np.float32).astype(float)

    def product(self, p, d):
        return super().product(p - 1, d)


START = np.array([1.4, 0.7, 1.2])


@pytest.mark.parametrize(("scheme", "error"), [("forward", 2e-3), ("central", 1e-4)])
def test_differences_of_single_precision_gradients_still_give_newtons_step(scheme, error):
    f = SinglePrecision(3)
    exact, estimated = (path(method("hessian_free", product=each), Meter(f), START, 1) for each in ("exact", scheme))
    assert np.abs(estimated - exact).max() < error


@pytest.mark.parametrize("name", ["cg", "steepest", "bfgs", "lbfgs", "hessian_free", "coordinate", "trust_region"])
def test_a_method_reaches_the_minimum_to_single_precision(name):
    p = START
    with suppress(Stuck), np.errstate(all="ignore"):
        for step in islice(method(name).steps(Meter(SinglePrecision(3)), START), 300):
            p = step.point
    assert np.abs(p - 1).max() < 5e-5
