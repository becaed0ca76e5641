import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.problems.families.problem import FAMILIES, FamilyProblem
from thalweg.problems.formula import FormulaProblem

PROBLEMS = [FormulaProblem(formula="exp(x*y) + x^4"), *(FamilyProblem(name=name, dimension=7) for name in FAMILIES)]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_multiplier_keeps_to_its_point_while_f_is_asked_elsewhere(problem):
    f = problem.objective()
    p, elsewhere, *directions = np.random.default_rng(0).normal(size=(4, len(f.variables)))
    multiply, H = f.multiplier(p), f.hessian(p)
    for d in directions:
        f.multiplier(elsewhere)(d)
        assert_allclose(multiply(d), H @ d, atol=1e-10)
