"""A wrong method often still converges, so these check what is proved about the iterates."""

from itertools import islice, pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from methods.support import (
    CONVEX,
    ROSENBROCK,
    SHEWCHUK,
    SoftValley,
    cosines,
    marks,
    method,
    path,
    problem,
    random_quadratic,
    run,
    steps,
    worked,
)
from thalweg.core.errors import TooLargeError
from thalweg.core.marks import Arrow, Dot, Quadratic

SIZES = pytest.mark.parametrize("n", range(2, 7))
LINEAR_CG = [method("cg", beta=beta) for beta in ("polak_ribiere", "fletcher_reeves", "hestenes_stiefel", "daniel")]
LINEAR_CG += [method("bfgs", line_search="exact"), method("lbfgs", line_search="exact", memory=1)]


@SIZES
@pytest.mark.parametrize("solver", LINEAR_CG, ids=lambda solver: getattr(solver, "beta", solver.method))
def test_on_a_quadratic_n_conjugate_steps_reach_the_minimum(solver, n):
    for seed in range(3):
        f, start = random_quadratic(n, seed)
        points = path(solver, f, start, n)
        assert_allclose(cosines(np.diff(points, axis=0), f.A), np.eye(n), atol=1e-6)
        assert_allclose(points[-1], 0, atol=1e-7)


def test_off_a_quadratic_only_daniels_directions_are_conjugate():
    f, start = problem(*ROSENBROCK)

    def worst(beta):
        points = path(method("cg", beta=beta), f, start, 8)
        legs = np.diff(points, axis=0)
        with np.errstate(invalid="ignore"):
            return np.nanmax([abs(cosines(legs[i : i + 2], f.hessian(points[i + 1]))[0, 1]) for i in range(7)])

    assert worst("daniel") < 1e-9
    assert min(map(worst, ["polak_ribiere", "fletcher_reeves", "hestenes_stiefel"])) > 0.1


def test_steepest_descent_turns_at_right_angles():
    legs = np.diff(path(method("steepest"), *problem(*ROSENBROCK), 10), axis=0)
    assert_allclose(np.diag(cosines(legs, np.eye(2)), 1), 0, atol=1e-9)


@SIZES
@pytest.mark.parametrize(("name", "within"), [("newton_cg", 1e-9), ("hessian_free", 1e-4)])
def test_n_inner_steps_make_newtons_step(name, within, n):
    f, start = SoftValley(n), np.linspace(0.2, 0.7, n)
    assert_allclose(path(method(name, safeguard="none"), f, start, 1), path(method("newton"), f, start, 1), atol=within)


@pytest.mark.parametrize(("scheme", "gradients", "products"), [("forward", 3, 0), ("central", 5, 0), ("exact", 1, 2)])
def test_hessian_free_pays_for_products_and_never_for_a_hessian(scheme, gradients, products):
    cost = run(CONVEX, "hessian_free", product=scheme, safeguard="none").cost
    assert (cost.gradients[1], cost.products[1], cost.hessians[-1]) == (gradients, products, 0)


def test_damping_follows_the_agreement():
    rules = [worked(step.explain()) for step in steps(ROSENBROCK, "newton", 20, safeguard="damping")]
    f, start = problem(*ROSENBROCK)
    assert rules[0][r"\lambda"] == pytest.approx(1e-3 * np.linalg.eigvalsh(f.hessian(start))[-1])
    factors = [1.5 if rule[r"\rho"] < 0.25 else 2 / 3 if rule[r"\rho"] > 0.75 else 1 for rule in rules[:-1]]
    assert_allclose([b[r"\lambda"] / a[r"\lambda"] for a, b in pairwise(rules)], factors)
    assert {1.5, 2 / 3} <= set(factors)


@pytest.mark.parametrize("switch", [0, 1, 4])
def test_a_hybrid_starts_its_second_method_afresh(switch):
    f, start = problem(*ROSENBROCK)
    first, then = method("cg"), method("momentum", rate=1e-4)
    hybrid = method("hybrid", first=first, then=then, switch_after=switch)
    before = path(first, f, start, switch)
    assert_array_equal(path(hybrid, f, start, switch + 3), [*before[:-1], *path(then, f, before[-1], 3)])
    marked = [bool(marks(step.explain(), Dot)) for step in islice(hybrid.steps(f, start), switch + 3)]
    assert marked == [False] * switch + [True, False, False]


def test_a_hybrid_chooses_its_rate_at_the_switch():
    result = run(CONVEX, "hybrid", max_steps=50, switch_after=2)
    assert result.method.then.rate == run((CONVEX[0], result.points[2]), "gd", max_steps=48).method.rate


def test_momentums_two_arrows_make_up_the_step():
    first, second = steps(SHEWCHUK, "momentum", 2, rate=0.05, momentum=0.6)
    coast, push, _ = marks(second.explain(), Arrow)
    f, start = problem(*SHEWCHUK)
    assert_allclose(coast.end - coast.start, 0.6 * (first.point - start))
    assert_allclose(push.end - push.start, -0.05 * f.gradient(first.point))


def test_nesterovs_points_are_the_classical_look_aheads():
    f, x = problem(*ROSENBROCK)
    last = x
    for point in path(method("nesterov", rate=5e-4, momentum=0.8), f, x, 10):
        ahead = x + 0.8 * (x - last)
        assert_allclose(point, ahead)
        last, x = x, ahead - 5e-4 * f.gradient(ahead)


@pytest.mark.parametrize("name", ["adagrad", "rmsprop", "adam"])
def test_an_adaptive_step_ends_at_the_bottom_of_its_bowl(name):
    for step in steps(ROSENBROCK, name, 5, rate=0.05):
        (bowl,) = marks(step.explain(), Quadratic)
        assert_allclose(bowl.curvature(step.point - bowl.point), -bowl.gradient)


@pytest.mark.parametrize("solver", [method("bfgs"), method("lbfgs"), method("lbfgs", memory=2)])
def test_a_quasi_newton_estimate_is_a_bowl_that_meets_the_secant_equation(solver):
    for step in islice(solver.steps(SoftValley(5), np.linspace(1, 3, 5)), 8):
        explanation = step.explain()
        (used,), update = marks(explanation, Quadratic), explanation.inner[-1]()
        (learnt,) = marks(update, Quadratic)
        assert_allclose(used.curvature(worked(explanation)["d"]), -used.gradient, atol=1e-9)
        assert_allclose(learnt.curvature(worked(update)["s"]), worked(update)["y"], atol=1e-9)
        assert np.linalg.eigvalsh([learnt.curvature(axis) for axis in np.eye(5)])[0] > 0


@pytest.mark.parametrize("scale", ["1e-40", "1e40"])
def test_bfgs_recovers_when_the_identity_is_far_from_the_curvature(scale):
    assert run((f"{scale}*({ROSENBROCK[0]})", ROSENBROCK[1]), "bfgs").verdict.kind == "minimum"


def test_the_exact_trust_step_leaves_a_ridge_that_the_others_follow():
    case = "x^2+y^4/4-y^2", (1, 0)
    kinds = [run(case, "trust_region", solver=solver).verdict.kind for solver in ("exact", "dogleg", "steihaug")]
    assert kinds == ["minimum", "saddle", "saddle"]


@pytest.mark.parametrize("solver", ["exact", "dogleg", "steihaug"])
def test_a_trial_with_no_value_is_rejected_and_the_region_shrinks(solver):
    (step,) = steps(("x+2y-log(x)-log(y)", (5, 4)), "trust_region", 1, solver=solver, radius=100)
    explanation = step.explain()
    assert step.idle and marks(explanation, Dot)[-1].label == "rejected"
    assert worked(explanation)[r"\Delta_+"] == 25


def test_only_steihaugs_solver_has_no_limit_on_the_dimension():
    f = SoftValley(5000)
    method("trust_region", solver="steihaug").check(f)
    with pytest.raises(TooLargeError):
        method("trust_region").check(f)


def test_coordinate_descent_on_a_quadratic_is_gauss_seidel():
    f, start = random_quadratic(4, 0)
    p = start.copy()
    for index, point in enumerate(path(method("coordinate"), f, start, 10)[1:]):
        p[index % 4] -= f.gradient(p)[index % 4] / f.A[index % 4, index % 4]
        assert_allclose(point, p, atol=1e-12)


def test_coordinate_descent_rests_on_a_solved_axis_but_leaves_a_ridge():
    rest, move = steps(("x^2+y^2", (0, 1)), "coordinate", 2)
    assert rest.idle and not move.idle
    assert_allclose(steps(("x^4-2x^2+y^2", (0, 1)), "coordinate", 1)[0].point, [1, 1])


@pytest.mark.parametrize("name", ["newton_cg", "trust_region", "bfgs", "steepest", "nelder_mead"])
def test_a_method_does_not_creep_along_a_crease_for_ever(name):
    assert run(("abs(x+y)+3abs(x-y)", (3, 2)), name, max_steps=500).verdict.message.count("kink") == 1
