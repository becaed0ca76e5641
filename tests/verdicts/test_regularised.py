"""Regularised problems, against a lasso solver that shares no code with the engine."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import thalweg
from thalweg.panels.lasso_path import LassoPathRequest
from thalweg.protocol.request import replies
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

BOWL = "(x-1)^2+2(y-0.1)^2"
EXACT = ["proximal_gradient", "proximal_gradient:accelerated=true", "coordinate"]


def table(size, rows=120):
    random = np.random.default_rng(size)
    X = random.normal(size=(rows, size))
    return X, X[:, :3] @ [2, -1, 0.5] + 0.3 * random.normal(size=rows)


def fit(X, y, weight, norm="l1"):
    numbers = range(1, X.shape[1] + 1)
    lines = [
        ",".join([*(f"x{i}" for i in numbers), "y"]),
        *(",".join(map(repr, row)) for row in np.c_[X, y].tolist()),
    ]
    problem = {"kind": "fit", "model": "y = " + " + ".join(f"b{i}*x{i}" for i in numbers), "data": "\n".join(lines)}
    problem["regulariser"] = {"norm": norm, "weight": weight}
    return {"problem": problem, "start": [0.0] * len(numbers), "methods": []}


def lasso(X, y, weight):
    """By soft thresholding, one coefficient at a time."""
    G, c, p = X.T @ X / len(y), X.T @ y / len(y), np.zeros(X.shape[1])
    for i in [*range(len(p))] * 80:
        z = c[i] - G[i] @ p + G[i, i] * p[i]
        p[i] = np.sign(z) * max(abs(z) - weight, 0) / G[i, i]
    return p


@pytest.mark.parametrize(("across", "up"), [(1, 1), (1e-6, 1e5), (1e7, 1e-8)])
def test_a_lasso_with_fifty_coefficients_has_exact_zeros_in_any_units(across, up):
    X, y = table(50)
    expected = lasso(X, y, 0.04)
    assert 25 < np.count_nonzero(expected == 0) < 47
    for run in thalweg.run(fit(across * X, up * y, 0.04 * across * up), methods=EXACT, max_steps=2000).runs:
        assert run.verdict.kind == "minimum"
        assert f"{np.count_nonzero(expected == 0)} of the 50" in run.verdict.message
        assert_allclose(run.final * across / up, expected, atol=1e-7)
        assert_array_equal(run.final == 0, expected == 0)


def test_residuals_and_batches_keep_the_regulariser():
    X, y = table(4)
    methods = ["gauss_newton", "hessian_free:curvature=gauss_newton", "proximal_gradient:batch_size=120,rate=0.5"]
    for run in thalweg.run(fit(X, y, 0.2), methods=methods).runs:
        assert run.verdict.kind == "minimum"
        assert_allclose(run.final, lasso(X, y, 0.2), atol=1e-6)
    f, p = read_scene(fit(X, y, 0.2)).objective, np.array([1.0, -1, 2, 3])
    halves = [batch.cost.gradient(p) for batch, _ in zip(f.batches(60), range(2), strict=False)]
    assert_allclose(np.mean(halves, axis=0), X.T @ (X @ p - y) / 120 + 0.2 * np.sign(p))


def test_the_path_is_the_lassos_at_every_weight():
    X, y = table(5)
    path = list(replies(LassoPathRequest(scene=read_scene(fit(X, y, 0.3)))))[-1]
    assert not path.lines[:, -1].any()
    for weight, found in zip(path.weights, path.lines.T, strict=True):
        assert_allclose(found, lasso(X, y, weight), atol=1e-10)


@pytest.mark.parametrize(
    ("formula", "start", "regulariser", "kind"),
    [
        (BOWL, [0, 0], "l1:2.001", "minimum"),
        (BOWL, [0, 0], "l1:2", "minimum"),
        (BOWL, [0, 0], "l1:1.999999", "limit"),
        (BOWL, [0, 0], "l2:2.05", "minimum"),
        (BOWL, [0, 0], "l2:2.03", "limit"),
        ("-x^2-y^2", [0, 0], "l1:1", "minimum"),
        ("x^2-(y-2)^2", [0, 2.5], "l1:1", "saddle"),
        ("-x+(y-1)^2", [0, 0.5], "l1:1", "flat"),
        ("x^2+y^2-2abs(y)", [0, 0], "l1:1", "stalled"),
    ],
)
def test_a_point_on_a_kink_is_judged_by_the_subdifferential(formula, start, regulariser, kind):
    (run,) = thalweg.run(formula, start, "subgradient:rate=0.1", regulariser=regulariser, max_steps=0).runs
    assert run.verdict.kind == kind


@pytest.mark.parametrize(
    ("constraint", "x", "multipliers"),
    [
        ("x <= 0.3", 0.3, [0.4]),
        ("x + y = 0.3", 0.3, [0.4]),
        ("x^2+y^2 <= 0.04", 0.2, [1.5]),
        ("x, y >= 0", 0.5, [0, 0]),
    ],
)
def test_zeros_stay_exact_with_constraints(constraint, x, multipliers):
    for run in thalweg.run(BOWL, [-1, 1], EXACT[:2], regulariser="l1:1", constraints=constraint).runs:
        assert run.verdict.kind == "minimum"
        assert run.final.tolist() == [pytest.approx(x), 0]
        assert run.verdict.multipliers == pytest.approx(multipliers)


def test_coordinate_descent_lands_on_a_typed_kink():
    (run,) = thalweg.run(f"{BOWL}+abs(x-0.7)+abs(y)", [-1, 1], "coordinate").runs
    assert run.points[2].tolist() == [0.7, 0]


def test_subgradient_takes_scheduled_steps_and_values_include_the_norm():
    (run,) = thalweg.run("x", [1], "subgradient:rate=0.5,schedule=inverse", regulariser="l1:2", max_steps=2).runs
    assert (run.points.ravel().tolist(), run.values.tolist()) == ([1, -0.5, -0.25], [3, 0.5, 0.25])


def test_a_link_keeps_the_regulariser_and_a_bad_one_is_named():
    scene = read_link("formula=x^2&start=1&regulariser=l2:1e-7&dials=regulariser")
    assert read_link(write_link(scene)).problem.regulariser.model_dump() == {"norm": "l2", "weight": 1e-7}
    for text in ("l1", "l3:1", "l1:-1", "l1:nan"):
        with pytest.raises(thalweg.InputError) as refusal:
            thalweg.run("x^2", [1], regulariser=text)
        assert refusal.value.field.startswith("problem.regulariser")
