import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.problems.classifier import ClassifierProblem
from thalweg.problems.families import FamilyProblem

RANDOM = np.random.default_rng(0)
THREE_CLASSES = "a,b,c,kind\n" + "\n".join(
    f"{a},{b},{c},{'xyz'[i % 3]}" for i, (a, b, c) in enumerate(RANDOM.normal(size=(12, 3)))
)


def small(**settings):
    f = ClassifierProblem(data=THREE_CLASSES, width=4, **{"precision": "float64"} | settings).objective()
    return f, f.start()


def differences(function, p, h=1e-6):
    return np.array([(function(p + h * d) - function(p - h * d)) / (2 * h) for d in np.eye(len(p))])


@pytest.mark.parametrize(("activation", "depth"), [("tanh", 0), ("tanh", 3), ("relu", 2), ("sigmoid", 2)])
def test_the_derivatives_are_those_of_the_cross_entropy(activation, depth):
    f, p = small(activation=activation, depth=depth)
    points, labels = f.examples.points, f.examples.labels
    chances = f.probabilities(p, points)
    assert f.value(p) == pytest.approx(-np.log(chances[np.arange(12), labels]).mean(), rel=1e-13)
    assert_allclose(f.gradient(p), differences(f.value, p), atol=1e-8)
    assert_allclose(f.hessian(p), differences(f.gradient, p), atol=1e-7)
    # For softmax outputs, G is the Fisher information.
    scores = differences(lambda q: np.log(f.probabilities(q, points)), p)
    G = np.einsum("ink,nk,jnk->ij", scores, chances, scores) / 12
    assert_allclose([*map(f.gauss_newton(p), np.eye(len(p)))], G, atol=1e-7)
    assert_allclose(f.gauss_newton_diagonal(p), G.diagonal(), atol=1e-7)


def test_many_values_are_the_single_ones():
    f = ClassifierProblem().objective()
    points = f.start() + RANDOM.normal(0, 0.3, (90, len(f.variables)))
    assert_allclose(f.values(points), [*map(f.value, points)], rtol=1e-6)


def test_float32_keeps_the_digits_of_a_tiny_loss():
    single, double = (
        ClassifierProblem(data="x,c\n-1,a\n1,b", depth=0, precision=each).objective() for each in ("float32", "float64")
    )
    p = np.array([-15.0, 15, 0, 0])
    assert single.epsilon == 2.0**-23
    assert single.value(p) == pytest.approx(np.exp(-30), rel=1e-5, abs=0)
    assert_allclose(single.gradient(p), double.gradient(p), rtol=1e-5, atol=1e-25)


def test_probabilities_keep_the_shape_of_a_grid():
    f = ClassifierProblem().objective()
    chances = f.probabilities(
        f.start(), np.stack(np.meshgrid(np.linspace(-1, 1, 120), np.linspace(-1, 1, 90)), axis=-1)
    )
    assert chances.shape == (90, 120, 2)
    assert_allclose(chances.sum(axis=-1), 1)


@pytest.mark.parametrize(
    "problem",
    [
        ClassifierProblem(points=10, width=3, precision="float64"),
        FamilyProblem(name="network", dimension=8, samples=10),
        FamilyProblem(name="logistic", dimension=8, samples=10),
    ],
)
def test_the_batches_of_an_epoch_average_to_the_whole(problem):
    f = problem.objective()
    p, d = RANDOM.normal(size=(2, len(f.variables)))
    batches = f.batches(5)
    halves = next(batches).cost, next(batches).cost
    for ask in (lambda f: f.gradient(p), lambda f: f.gauss_newton(p)(d), lambda f: f.gauss_newton_diagonal(p)):
        assert_allclose(np.mean([*map(ask, halves)], axis=0), ask(f), atol=1e-12)
        assert not np.allclose(ask(halves[0]), ask(f))
    assert_allclose(np.diag([*map(f.gauss_newton(p), np.eye(len(p)))]), f.gauss_newton_diagonal(p))
