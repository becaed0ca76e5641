import numpy as np
import pytest

from methods.support import HIMMELBLAU, ROSENBROCK, VALLEY, cosines, marks, method, problem, random_quadratic, steps
from thalweg.core.marks import Readout, Trail
from thalweg.methods.base.cg_explanation import DRAWN_LEGS
from thalweg.methods.base.conjugacy import conjugacy


def claims(explanation):
    """Whether its sentence, and its readout, say that the directions are conjugate in H."""
    said = "conjugate" in explanation.summary and "not conjugate" not in explanation.summary
    return said, any(mark.note == "conjugate" for mark in marks(explanation, Readout))


@pytest.mark.parametrize(
    ("name", "options", "conjugate"),
    [
        ("newton_cg", {}, True),
        ("hessian_free", {}, True),
        ("hessian_free", {"product": "central"}, True),
        ("hessian_free", {"epsilon": 1e-3}, False),
        ("hessian_free", {"epsilon": 1e-15}, False),
        ("hessian_free", {"epsilon": 1e-3, "safeguard": "damping"}, False),
        ("newton_cg", {"safeguard": "damping"}, False),
    ],
)
def test_inner_cg_claims_conjugacy_only_where_its_legs_have_it(name, options, conjugate):
    case = HIMMELBLAU, (4, 3)
    f, p = problem(*case)
    whole = steps(case, name, 1, **options)[0].explain()
    legs = np.diff(marks(whole, Trail)[0].points, axis=0)
    assert (abs(cosines(legs, f.hessian(p))[0, 1]) < 1e-6) == conjugate
    assert claims(whole) == claims(whole.inner[1]()) == (conjugate, conjugate)


def test_legs_that_were_not_measured_are_not_called_conjugate():
    f, p = random_quadratic(30, 0)
    whole = next(method("newton_cg", inner_steps=20).steps(f, p)).explain()
    assert "20 legs" in whole.summary
    assert len(marks(whole, Trail)[0].points) == DRAWN_LEGS + 1


@pytest.mark.parametrize(
    ("case", "beta", "conjugate"),
    [(VALLEY, "polak_ribiere", True), (ROSENBROCK, "fletcher_reeves", False), (ROSENBROCK, "daniel", True)],
)
def test_cg_promises_not_to_undo_a_step_only_where_it_is_conjugate(case, beta, conjugate):
    second = steps(case, "cg", 2, beta=beta)[1].explain()
    assert ("not undone" in second.summary) == claims(second)[1] == conjugate


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_claim_holds_at_any_scale(scale):
    H, d = scale * np.diag([1.0, 4]), scale * np.array([2.0, 1])
    assert conjugacy(H.dot, d, scale * np.array([2.0, -1]), 2.0**-52).note == "conjugate"
    assert conjugacy(H.dot, d, scale * np.array([1.0, -2]), 2.0**-52).note == "not conjugate"
