from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import thalweg
from thalweg.methods.hessian_free import HessianFree
from thalweg.problems.classifier import ClassifierProblem
from thalweg.scene.link import read_link, write_link

NETWORK = {"kind": "family", "name": "network", "dimension": 30}
SMALL = ClassifierProblem(dataset="moons", points=40, width=3, depth=1, precision="float64")


def run(problem, method="hessian_free", seed=0, **more):
    return thalweg.run({"problem": problem, "seed": seed}, methods=[method], **more).runs[0]


@pytest.mark.parametrize("seed", range(2000, 2005))
def test_two_spirals_are_learnt_in_float32_with_no_options(seed):
    trained = run({"kind": "classifier"}, seed=seed, max_steps=50)
    row = np.flatnonzero(trained.values <= 1e-3)[0]
    assert trained.cost.gradients[row] + trained.cost.products[row] <= 400
    assert (trained.method.curvature, trained.method.damping, trained.method.warm_start) == ("gauss_newton", True, True)


@pytest.mark.parametrize("seed", [0, 3])
def test_damping_does_not_grow_without_end_at_the_kinks_of_relu(seed):
    assert run({"kind": "classifier", "activation": "relu"}, seed=seed, max_steps=150).values[-1] < 1e-3


def test_the_network_family_has_a_minimum_that_is_reached():
    assert run(NETWORK | {"dimension": 6}).verdict.kind == "minimum"


@pytest.mark.parametrize("preconditioner", ["none", "diagonal"])
def test_a_step_solves_the_damped_gauss_newton_system_of_its_batch_whatever_its_start(preconditioner):
    f = SMALL.objective()
    p, method = f.start(), HessianFree(batch_size=10, inner_steps=200, preconditioner=preconditioner)
    for step, batch in islice(zip(method.steps(f, p), f.batches(10), strict=True), 3):
        G = np.array([*map(batch.cost.gauss_newton(p), np.eye(len(p)))])
        s = np.linalg.solve(G + step.columns["damping"] * np.eye(len(p)), -f.gradient(p))
        assert_allclose(step.point - p, step.columns["alpha"] * s, rtol=1e-6, atol=1e-9)
        p = step.point


def test_a_warm_start_begins_near_the_last_solution_and_is_explained():
    f = SMALL.objective()
    *_, before, step = steps = [*islice(HessianFree().steps(f, f.start()), 4)]
    last = (before.point - steps[1].point) / before.columns["alpha"]
    explanation = step.explain()
    trail = next(mark for mark in explanation.marks if isinstance(mark, thalweg.Trail))
    assert_allclose(trail.points[0], before.point + 0.95 * last)
    assert "G stands in for H" in explanation.summary
    leg = explanation.inner[0]()
    assert "last step's solution" in leg.summary
    assert_allclose(before.point + leg.rule[-2].term.value, trail.points[1])


def test_products_on_a_batch_count_as_their_share_of_an_epoch():
    trained = run(SMALL, "hessian_free:batch_size=10", max_steps=5)
    assert_allclose(trained.epochs, trained.cost.values + trained.cost.products / 4)


def test_gauss_newton_curvature_solves_a_fit_and_needs_data():
    fit = {"kind": "fit", "model": "y = a*exp(b*x)", "data": "x,y\n0,2.1\n1,1.2\n2,0.8\n3,0.4"}
    ours, theirs = (run(fit, each, start=[1, 0]) for each in ("hessian_free:curvature=gauss_newton", "gauss_newton"))
    assert_allclose(ours.final, theirs.final, rtol=1e-6)
    with pytest.raises(thalweg.InputError, match="needs a model and data"):
        run("x^2", "hessian_free:curvature=gauss_newton", start=[1])


def test_format_1_keeps_the_plain_method_on_the_network_family():
    scene = read_link("v=1&kind=family&name=network&dimension=30&m=hessian_free&m=hybrid&max_steps=3")
    alone, hybrid = thalweg.run(scene).runs
    # As the first release gave them.
    assert_allclose(alone.values, [0.3190101, 0.03611913, 0.01910546, 0.01452111], rtol=1e-5)
    assert_array_equal(hybrid.values, alone.values)
    assert read_link(write_link(scene)).problem.ridge == 0
