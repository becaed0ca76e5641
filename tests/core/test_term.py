import numpy as np
import pytest
from latex2mathml.converter import convert
from numpy.testing import assert_allclose

from thalweg.core.term import TWO, Equation, Term, latex_value, positive_part

a, b = Term.of("a", 4), Term.of("b", -2)
u, v = Term.of("u", np.array([3.0, 4.0])), Term.of("v", np.array([1.0, 2.0]))
M = Term.of("M", np.diag([1.0, 2.0]))


@pytest.mark.parametrize(
    ("term", "symbols", "value"),
    [
        (a - (a + b), r"a - \left(a + b\right)", 2),
        ((a + b) * u, r"\left(a + b\right) \, u", [6, 8]),
        (-(a * b), r"-a \, b", 8),
        ((a * b) ** TWO, r"{\left(a \, b\right)}^{2}", 64),
        (u / (a + b), r"\frac{u}{a + b}", [1.5, 2]),
        ((u - v).dot(v), r"{\left(u - v\right)}^{\top} v", 6),
        (u.outer(v), r"u \, {v}^{\top}", [[3, 6], [4, 8]]),
        (u.entrywise(u + v), r"u \odot \left(u + v\right)", [12, 24]),
        (M.solve(u), "{M}^{-1} u", [3, 2]),
        (a.sqrt(), r"\sqrt{a}", 2),
        (u.norm(), r"\left\| u \right\|", 5),
        (positive_part(b), r"\max\left(0, b\right)", 0),
    ],
)
def test_a_term_is_written_as_it_is_computed(term, symbols, value):
    assert term.symbols.latex == symbols
    assert_allclose(term.value, value)
    assert "\\" not in convert(term.numbers.latex)


def test_numbers_are_kept_apart():
    assert (a * b).numbers.latex == r"4 \cdot \left(-2\right)"


@pytest.mark.parametrize(
    ("value", "latex"),
    [
        (-0.0, "0"),
        (1.5e-7, r"1.5 \times 10^{-7}"),
        (1e9, "10^{9}"),
        (-np.inf, r"-\infty"),
        (np.nan, r"\text{undefined}"),
    ],
)
def test_every_number_can_be_written(value, latex):
    assert latex_value(value) == latex


def test_a_large_matrix_is_cut_short():
    assert len(latex_value(np.eye(1000))) < 200


def test_what_has_no_value_does_not_raise():
    assert np.isnan(Term.of("Z", np.zeros((2, 2))).solve(u).value).all()
    with np.errstate(all="ignore"):
        assert (a / Term.constant(0)).value == np.inf
        assert np.isnan(b.sqrt().value)


def test_a_result_goes_by_its_new_name():
    result = Equation("c", a + b).result
    assert (result.symbols.latex, result.value) == ("c", 2)
