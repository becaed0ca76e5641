"""The numbers that the built-in lessons quote."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from methods.support import HIMMELBLAU, ROSENBROCK, SHEWCHUK, VALLEY, arrival, marks, problem, run, steps, worked
from thalweg.core.marks import Arrow, Ball, Quadratic, Readout, Trail
from thalweg.methods.hessian_free import default_epsilon, hessian_product

A = np.array([[3, 2], [2, 6]])


def close(actual, expected, digits=4):
    assert_allclose(actual, expected, rtol=0, atol=0.51 * 10**-digits)


def angle(points, H):
    a, b = np.diff(points[:3], axis=0)
    return np.degrees(np.arccos(a @ H @ b / np.sqrt((a @ H @ a) * (b @ H @ b))))


def test_a_rate_crawls_settles_bounces_or_escapes():
    case = VALLEY[0], (3, 1)
    assert [arrival(run(case, "gd", rate=rate)) for rate in (0.005, 0.08)] == [793, 46]
    bounce = run(case, "gd", rate=0.1)
    close(bounce.points[:4, 1], [1, -1, 1, -1])
    assert (bounce.verdict.kind, run(case, "gd", rate=0.11).verdict.kind) == ("cycle", "diverged")


def test_steepest_descent_zigzags_at_kantorovichs_rate():
    result = run(VALLEY, "steepest")
    close(result.points[1], [8.1818, -0.8182])
    assert_allclose(result.values[1:40] / result.values[:39], 81 / 121, rtol=1e-9)
    assert (arrival(result), arrival(run((VALLEY[0], (10, 0.1)), "steepest"))) == (46, 8)


def test_newton_jumps_to_the_centre_of_its_model():
    close(run(SHEWCHUK, "newton").points[1:], [[2, -2]])
    result = run(ROSENBROCK, "newton")
    close(result.points[1:3], [[-1.1753, 1.3807], [0.7631, -3.1750]])
    close(result.values[2], 1411.8, 1)
    assert arrival(result) == 5


@pytest.mark.parametrize(
    ("start", "kind", "end"), [((0, 0), "maximum", (-0.2708, -0.9230)), ((1, 3), "saddle", (0.0867, 2.8843))]
)
def test_newton_minimises_only_when_guarded(start, kind, end):
    result = run((HIMMELBLAU, start), "newton")
    assert result.verdict.kind == kind
    close(result.points[-1], end)
    assert run((HIMMELBLAU, start), "newton", safeguard="line_search").verdict.kind == "minimum"


def test_newton_can_run_away_or_cycle():
    soft = "sqrt(1+x^2)+sqrt(1+y^2)"
    inside, outside = run((soft, (0.9, 0.5)), "newton"), run((soft, (1.1, 0.5)), "newton")
    assert_allclose(outside.points[1], -(outside.points[0] ** 3))
    assert (inside.verdict.kind, outside.verdict.kind) == ("minimum", "diverged")
    round_trip = run(("x^4/4-x^2+2x+y^2", (0, 1)), "newton")
    close(round_trip.points[:4, 0], [0, 1, 0, 1])
    assert round_trip.verdict.kind == "cycle"


@pytest.mark.parametrize("beta", ["polak_ribiere", "fletcher_reeves", "hestenes_stiefel", "daniel"])
def test_two_conjugate_steps_are_enough(beta):
    first, second = steps(SHEWCHUK, "cg", 2, beta=beta)
    close([first.point, second.point], [[0.08, -0.6133], [2, -2]])
    close(worked(second.explain())[r"\beta"], 0.1394)


def test_stretching_makes_cgs_corner_square():
    cg, steepest = run(SHEWCHUK, "cg"), run(SHEWCHUK, "steepest")
    close([angle(result.points, H) for result in (cg, steepest) for H in (np.eye(2), A)], [69.53, 90, 90, 119.93], 2)
    assert arrival(steepest) == 13


def test_inner_cg_reaches_newtons_point_in_two_legs():
    case = "x^4+x^2+x*y+y^2", (1, 3)
    (trail,) = marks(steps(case, "newton_cg", 1)[0].explain(), Trail)
    close(trail.points, [[1, 3], [0.1384, 2.3299], [0.5926, -0.2963]])
    close(run(case, "newton").points[1], [0.5926, -0.2963])
    close(run(case, "newton_cg", inner_steps=1).points[1], [0.1384, 2.3299])


def test_a_model_with_no_bottom_is_climbed_or_left():
    case = "x^2+y^4/4-y^2", (1, 0.5)
    bold, guarded = run(case, "newton_cg", safeguard="none"), run(case, "newton_cg")
    close([bold.points[1], bold.points[-1]], [[0, -0.2], [0, 0]])
    close([guarded.points[1], guarded.points[-1]], [[-0.3533, 1.0921], [0, 2**0.5]])
    assert (bold.verdict.kind, guarded.verdict.kind) == ("saddle", "minimum")
    second_leg = steps(case, "newton_cg", 1)[0].explain().inner[1]()
    (flag,) = (mark for mark in marks(second_leg, Readout) if mark.note == "not positive")
    close(flag.term.value, -1.024, 3)


def test_the_error_of_a_difference_product_is_a_v():
    f, p = problem(*ROSENBROCK)
    g = f.gradient(p)
    exact = f.hessian(p) @ -g

    def error(scheme, epsilon):
        return np.linalg.norm(hessian_product(f, p, g, scheme, epsilon, -g) - exact) / np.linalg.norm(exact)

    errors = [error("forward", 1e-4), error("forward", 1e-6), error("forward", 1e-19), error("central", 1e-4)]
    assert [float(f"{value:.2g}") for value in errors] == [2.1e-2, 2.1e-4, 1, 1.1e-4]
    assert error("forward", None) < 1e-7
    assert default_epsilon(f, "forward", p, -g) == pytest.approx(1.64e-10, abs=5e-13)


def test_momentum_crawls_glides_or_overshoots():
    results = [run(VALLEY, "momentum", rate=0.02, momentum=share) for share in (0, 0.7, 0.9)]
    assert list(map(arrival, results)) == [218, 44, 150]
    close(results[-1].points[:, 0].min(), -4.364, 3)


def test_adam_ignores_the_scale_of_an_axis_but_not_a_rotation():
    mild, steep = (run((f"x^2+{b}y^2", (4, 1)), "adam", max_steps=100, rate=0.1) for b in (1, 100))
    turned = run(("(0.8x+0.6y)^2+100(0.8y-0.6x)^2", (2.6, 3.2)), "adam", max_steps=100, rate=0.1)
    close(mild.points, steep.points, 6)
    close([steep.points[1], turned.points[1]], [[3.9, 0.9], [2.7, 3.1]])
    close(steep.values[100], 0.00132, 5)
    close(turned.values[100], 6.092, 3)


def test_bfgs_learns_the_curvature():
    first, second = steps(SHEWCHUK, "bfgs", 2, line_search="exact")
    close([first.point, second.point], [[0.08, -0.6133], [2, -2]])
    update = second.explain().inner[-1]()
    models = [marks(explanation, Quadratic)[0] for explanation in (first.explain(), second.explain(), update)]
    estimates = [[model.curvature(axis) for axis in np.eye(2)] for model in models]
    close(estimates, [np.eye(2), [[2.561, 2.658], [2.658, 5.012]], A], 3)
    close(worked(update)["B_+"], A, 9)


@pytest.mark.parametrize(
    ("solver", "radius", "point"),
    [
        ("dogleg", 1, (9.2929, 0.2929)),
        ("dogleg", 5, (5.2378, -0.5238)),
        ("dogleg", 11, (0, 0)),
        ("exact", 5, (5.0828, 0.0937)),
    ],
)
def test_the_radius_cuts_the_step(solver, radius, point):
    (step,) = steps(VALLEY, "trust_region", 1, solver=solver, radius=radius)
    close(step.point, point)
    assert marks(step.explain(), Ball)[0].radius == radius
    assert (np.diff(run(ROSENBROCK, "trust_region", solver=solver, radius=radius).values) <= 0).all()


def test_a_simplex_follows_a_crease_that_stops_coordinate_descent():
    case = "abs(x+y)+3abs(x-y)", (3, 2)
    stopped, simplex = run(case, "coordinate"), run(case, "nelder_mead")
    close(stopped.points[-1], [2, 2], 12)
    assert (stopped.verdict.kind, simplex.verdict.kind) == ("stalled", "minimum")
    close(simplex.points[-1], [0, 0], 6)
    assert simplex.cost.gradients[-1] == 0
    names = {marks(step.explain(), Arrow)[0].label for step in steps(case, "nelder_mead", 40)}
    assert names >= {"reflect", "expand", "contract outside", "contract inside"}
