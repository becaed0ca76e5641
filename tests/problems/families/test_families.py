import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import thalweg
from thalweg.core.errors import InputError, TooLargeError
from thalweg.problems.families import FamilyProblem
from thalweg.problems.families.problem import FAMILIES, SETTINGS


def differences(function, p, h=1e-6):
    return np.array([(function(p + d) - function(p - d)) / (2 * h) for d in h * np.eye(len(p))])


@pytest.mark.parametrize("dimension", [2, 3, 7, 11])
@pytest.mark.parametrize("name", FAMILIES)
def test_derivatives_agree_with_differences(name, dimension):
    f = FamilyProblem(name=name, dimension=dimension).objective(3)
    p, d, q = np.random.default_rng(dimension).normal(size=(3, dimension))
    assert_allclose(f.gradient(p), differences(f.value, p), rtol=1e-6, atol=1e-6)
    assert_allclose(f.hessian(p), differences(f.gradient, p), rtol=1e-6, atol=1e-6)
    assert_allclose(f.product(p, d), f.hessian(p) @ d, atol=1e-10)
    assert_allclose(f.values(np.array([p, q])), [f.value(p), f.value_and_gradient(q)[0]])


@pytest.mark.parametrize(
    ("problem", "value"),
    [
        ({"name": "spectrum", "dimension": 4, "distinct": 2, "spread": 1}, (1 + 125 + 1.5 + 175) / 2),
        ({"name": "rosenbrock", "dimension": 3}, 24.2 + 484),
        ({"name": "soft_abs", "dimension": 2}, 7.25**0.5 + 26**0.5),
        ({"name": "soft_valley", "dimension": 3, "condition": 9}, 13 * 1.49**0.5),
        ({"name": "logistic", "dimension": 5}, np.log(2)),
    ],
)
def test_the_value_at_the_usual_start(problem, value):
    problem = FamilyProblem(**problem)
    assert problem.objective().value(problem.usual_start()) == pytest.approx(value)


@pytest.mark.parametrize("name", ["spectrum", "soft_abs", "soft_valley"])
def test_the_spectrum_is_that_of_the_hessian_at_the_minimum(name):
    problem = FamilyProblem(name=name, dimension=6)
    assert_allclose(problem.spectrum(), np.linalg.eigvalsh(problem.objective().hessian(np.zeros(6))))


@pytest.mark.parametrize("name", ["logistic", "network"])
def test_the_seed_fixes_the_data(name):
    first, again, other = (FamilyProblem(name=name, dimension=6).objective(s).gradient(np.ones(6)) for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("name", FAMILIES)
def test_memory_is_linear_in_the_dimension(name):
    n = 20_000
    problem = FamilyProblem(name=name, dimension=n, **({"samples": 5} if "samples" in SETTINGS[name] else {}))
    f, p = problem.objective(), problem.usual_start()
    tracemalloc.start()
    f.product(p, f.gradient(p))
    f.values(np.broadcast_to(p, (400, n)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * 8 * n


@pytest.mark.parametrize(
    ("problem", "error", "field", "words"),
    [
        ({"name": "soft_abs", "condition": 3}, InputError, "problem.condition", "It has none"),
        ({"name": "logistic", "noise": 1}, InputError, "problem.noise", "samples, ridge"),
        ({"name": "rosenbrok"}, InputError, "problem.name", "“rosenbrock”"),
        ({"name": "spectrum", "dimension": 1}, InputError, "problem.dimension", "2"),
        ({"name": "spectrum", "distinct": 1}, InputError, "problem.distinct", "2"),
        ({"name": "logistic", "dimension": 100_000, "samples": 50_000}, TooLargeError, "problem.samples", "limit"),
        ({"name": "spectrum", "dimension": 100_000}, TooLargeError, "methods.0.method", "80,000 MB"),
    ],
)
def test_a_refusal_names_its_cause(problem, error, field, words):
    with pytest.raises(error, match=words) as refusal:
        thalweg.run({"problem": {"kind": "family", "dimension": 5} | problem, "methods": ["newton"]})
    assert refusal.value.field == field


def test_the_form_knows_which_families_have_a_setting():
    condition = FamilyProblem.model_json_schema()["properties"]["condition"]
    assert condition["when"] == {"name": ["spectrum", "soft_valley"]}
    assert condition["defaults"] == {"spectrum": 100, "soft_valley": 20}


def test_settings_carry_their_symbols_in_the_formulas():
    fields = FamilyProblem.model_json_schema()["properties"]
    symbols = {name: field["symbol"] for name, field in fields.items() if "symbol" in field}
    assert symbols == {"dimension": "n", "condition": "κ", "distinct": "k", "spread": "s", "samples": "N", "ridge": "μ"}
