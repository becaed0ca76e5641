import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from methods.support import HIMMELBLAU, ROSENBROCK, problem, run, steps, worked

INNER_CG = ["newton_cg", "hessian_free"]


def line_fit(offset, spacing, seed):
    random = np.random.default_rng(seed)
    x = offset + spacing * np.arange(20)
    y = 3 + 0.2 * np.arange(20) + random.normal(0, 0.1, 20)
    table = "x,y\n" + "\n".join(f"{a},{b}" for a, b in zip(x, y, strict=True))
    slope, level = np.polyfit(x - offset, y, 1)
    return {"problem": {"kind": "fit", "model": "y = a*x + b", "data": table}}, (slope, level - slope * offset)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("offset", "spacing"), [(1.7e9, 86400), (1.7e9, 3600), (1.7e12, 8.64e7)])
@pytest.mark.parametrize("name", ["gauss_newton", "newton"])
def test_damping_gives_way_when_it_hides_the_step(name, offset, spacing, seed):
    scene, best = line_fit(offset, spacing, seed)
    result = run((scene, (1, 1)), name, safeguard="damping")
    assert result.final == pytest.approx(best, rel=1e-5)
    assert result.verdict.kind == "minimum"


def test_gauss_newton_pays_one_jacobian_a_step():
    scene, _ = line_fit(0, 1, 0)
    assert run((scene, (1, 1)), "gauss_newton", safeguard="none").cost.gradients.tolist() == [0, 1]


@pytest.mark.parametrize("name", INNER_CG)
@pytest.mark.parametrize("case", [("-exp(-x^2-y^2)", (1, 1)), ("cos(x) + cos(y)", (1e-4, 2e-4))])
def test_the_fallback_is_minus_g_where_that_gets_somewhere(name, case):
    f, p = problem(*case)
    assert steps(case, name, 1)[0].point.tolist() == (p - f.gradient(p)).tolist()


@pytest.mark.parametrize("name", INNER_CG)
def test_a_fallback_that_would_crawl_is_stretched(name):
    case = "-exp(-x^2-y^2)", (5, 5)
    step = steps(case, name, 1)[0]
    assert step.point == pytest.approx(np.full(2, 4.5 - 0.1 / np.sqrt(2)))
    assert worked(step.explain())["p_+"] == pytest.approx(step.point)
    assert run(case, name, max_steps=40).final == pytest.approx([0, 0], abs=1e-8)


@pytest.mark.parametrize("name", INNER_CG)
@pytest.mark.parametrize("scale", ["1e-3", "1e-4", "1e-12", "1e-30", "1e-200"])
def test_a_tiny_f_is_minimised_in_few_steps(name, scale):
    result = thalweg.run(f"{scale}({HIMMELBLAU})", (0.1, -0.7), name, max_steps=80).runs[0]
    assert result.verdict.kind == "minimum"
    assert result.final == pytest.approx([3.58442834, -1.84812653])


def test_looking_at_inner_steps_shows_the_step_that_was_taken():
    step = steps(ROSENBROCK, "hessian_free", 1)[0]
    assert worked(step.explain().inner[1]())["s_+"] == pytest.approx(step.point - ROSENBROCK[1], rel=1e-12)


@pytest.mark.parametrize("name", ["newton_cg", "hessian_free"])
def test_the_inner_rule_names_its_directions_as_the_arrows_do(name):
    (step,) = steps(("x^2+10y^2", (3, 1)), name, 1)
    first, second = (worked(explain()) for explain in step.explain().inner[:2])
    assert "d" not in second
    assert_allclose(second["d_+"], second[r"\beta"] * first["d"] - first["r_+"])
    assert_allclose(second[r"H \, d_+"], [2, 20] * second["d_+"], rtol=1e-5)
