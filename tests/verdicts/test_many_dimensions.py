import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.core.objective import Objective
from thalweg.methods.cg import ConjugateGradient
from thalweg.methods.hessian_free import HessianFree
from thalweg.problems.families import FamilyProblem
from thalweg.runs.driver import driver_for
from thalweg.scene.plane import plane_for
from thalweg.verdicts.local_model import FORMED_DIMENSIONS

N = 2 * FORMED_DIMENSIONS


class Turned(Objective):
    """Σ aᵢuᵢ²/2 + bᵢuᵢ³/3, where u is p in a mirror. Asking for its H is an error."""

    def __init__(self, a, b=0.0, mirror=True):
        self.a, self.b, self.variables = a, b, range(len(a))
        normal = np.random.default_rng(0).normal(size=len(a))
        self.normal = mirror * normal / np.linalg.norm(normal)

    def turn(self, p):
        return p - 2 * self.normal * (self.normal @ p)

    def value(self, p):
        u = self.turn(p)
        return float(np.sum(self.a * u**2 / 2 + self.b * u**3 / 3))

    def gradient(self, p):
        u = self.turn(p)
        return self.turn(self.a * u + self.b * u**2)

    def product(self, p, d):
        return self.turn((self.a + 2 * self.b * self.turn(p)) * self.turn(d))

    def hessian(self, p):
        raise AssertionError("H was formed")


def with_first(value, rest):
    return np.append(value, rest[1:])


BOWL = np.geomspace(1, 1000, N)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize(
    ("eigenvalues", "kind"),
    [(BOWL, "minimum"), (-BOWL, "maximum"), (with_first(-1e-3, BOWL), "saddle"), (with_first(0, BOWL), "flat")],
)
def test_one_eigenvalue_among_hundreds_decides_the_kind(eigenvalues, kind, mirror, scale):
    f = Turned(scale * eigenvalues, mirror=mirror)
    assert driver_for(f, ConjugateGradient(), np.zeros(N), 5).finish().verdict.kind == kind


@pytest.mark.parametrize("mirror", [False, True])
def test_an_inflection_in_one_direction_is_no_minimum(mirror):
    f = Turned(with_first(0, np.ones(N)), with_first(1, np.zeros(N)), mirror)
    assert driver_for(f, HessianFree(product="exact"), f.turn(np.ones(N)), 200).finish().verdict.kind == "flat"


def test_a_soft_direction_that_is_not_done_is_noticed():
    f = Turned(with_first(1e-9, np.ones(N)))
    start = f.turn(with_first(1, np.full(N, 1e-9)))
    assert driver_for(f, ConjugateGradient(), start, 0).finish().verdict.kind == "limit"


def family(name, dimension, methods, steps=500, **settings):
    problem = {"kind": "family", "name": name, "dimension": dimension} | settings
    return thalweg.run({"problem": problem}, methods=methods, max_steps=steps)


def test_a_badly_scaled_minimum_is_not_flat():
    assert family("spectrum", N, "newton", condition=1e14).runs[0].verdict.kind == "minimum"


def test_hessian_free_solves_100_000_dimensions():
    (run,) = family("soft_valley", 100_000, "hessian_free").runs
    assert run.verdict.kind == "minimum"
    assert run.final.shape == (100_000,)
    assert np.abs(run.final).max() < 1e-7


def test_memory_does_not_grow_with_steps_times_dimension():
    n = 10_000
    tracemalloc.start()
    (run,) = family("spectrum", n, {"method": "gd", "rate": 1e-3}, steps=1000).runs
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert run.points.shape == (1001, 2)
    assert peak < 100 * 8 * n


@pytest.mark.parametrize("name", ["spectrum", "rosenbrock", "soft_abs", "logistic", "network"])
def test_all_runs_are_projected_on_one_plane(name):
    problem = FamilyProblem(name=name, dimension=12)
    plane = plane_for(problem.objective(), problem.usual_start())
    result = family(name, 12, ["gd", "cg"], steps=3)
    assert_allclose(plane.basis @ plane.basis.T, np.eye(2), atol=1e-9)
    assert result.axes == list(plane.names)
    for run in result.runs:
        assert_allclose(run.points[[0, -1]], [[0, 0], plane.project(run.final)])
        first = plane.lift(run.points[1])
        assert problem.objective().value(first) == pytest.approx(run.values[1])


@pytest.mark.parametrize("start", [0.0, 1.0, 1e200])
def test_there_is_a_plane_where_the_gradient_gives_none(start):
    plane = plane_for(Turned(np.ones(11), 1.0, mirror=False), np.full(11, start))
    assert_allclose(plane.basis @ plane.basis.T, np.eye(2), atol=1e-9)


def test_up_to_ten_dimensions_points_are_whole():
    result = family("spectrum", 10, "cg")
    assert result.axes is None
    assert_allclose(result.runs[0].points[-1], result.runs[0].final)
