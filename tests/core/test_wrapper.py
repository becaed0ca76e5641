import numpy as np
import pytest

from methods.support import SoftValley
from thalweg.core.meter import Meter
from thalweg.user_code.methods import CopyingObjective, Points


def copying(f):
    return CopyingObjective(f, Points(np.ones(3)))


@pytest.mark.parametrize("wrap", [Meter, copying, lambda f: copying(Meter(f))])
def test_a_wrapper_has_the_properties_of_its_objective(wrap):
    f = SoftValley(3)
    f.epsilon, f.fits_data = 2.0**-23, True
    wrapped = wrap(f)
    assert (wrapped.epsilon, wrapped.fits_data, wrapped.entries, wrapped.variables) == (2.0**-23, True, 3, f.variables)


def test_what_is_derived_from_a_counted_ability_is_counted():
    meter = Meter(SoftValley(3))
    copying(meter).multiplier(np.ones(3))([1, 0, 0])
    meter.values(np.eye(3))
    assert meter.counts() == (3, 0, 0, 1)


def test_changing_an_answer_does_not_change_the_next():
    f, p = copying(Meter(SoftValley(3))), np.ones(3)
    f.gradient(p)[:] = 0
    f.value_and_gradient(p)[1][:] = 0
    assert f.gradient(p).tolist() == SoftValley(3).gradient(p).tolist()
    assert f.product(p, d=[1, 0, 0]).tolist() == f.hessian(p)[0].tolist()
