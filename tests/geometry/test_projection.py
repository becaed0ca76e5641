"""The map's plane above ten dimensions, and what is said of the paths on it."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.core.errors import InputError
from thalweg.geometry.projection import ended_runs, filter_normalised, principal_directions, share_held, shown_plane
from thalweg.panels.projection import ProjectionRequest
from thalweg.protocol.request import replies
from thalweg.protocol.slices import finished
from thalweg.runs.driver import run_scene
from thalweg.scene.link import read_link, write_link
from thalweg.scene.plane import orthonormal_pair

NETWORK = "kind=classifier&points=40&width=5&depth=1&precision=float64&m=sgd&m=lbfgs&m=adam&max_steps=25"
FAMILY = "kind=family&name=spectrum&dimension=30"


def projection_of(link):
    scene = read_link(link)
    return scene, finished(shown_plane(scene, None)), replies(ProjectionRequest(scene=scene))[-1]


@pytest.mark.parametrize("unit", [1e-150, 1, 1e150])
def test_the_principal_plane_and_its_share_are_those_of_the_singular_values(unit, monkeypatch):
    monkeypatch.setattr("thalweg.geometry.projection.BLOCK_ENTRIES", 280)
    points = 5 + np.random.default_rng(0).normal(size=(40, 50)) * np.geomspace(3, 0.1, 50)
    _, sizes, axes = np.linalg.svd(points - points.mean(axis=0))
    basis = orthonormal_pair(finished(principal_directions([*unit * points])))
    assert_allclose(np.abs(basis @ axes[:2].T), np.eye(2), atol=1e-9)
    assert finished(share_held([*unit * points], basis)) == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())


def test_the_points_are_never_stacked(monkeypatch):
    monkeypatch.setattr("thalweg.geometry.projection.BLOCK_ENTRIES", 50_000)
    points = [*np.random.default_rng(0).normal(size=(4, 100_000))] * 8
    tracemalloc.start()
    finished(principal_directions(points))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * points[0].nbytes


@pytest.mark.parametrize("name", ["paths", "random", "start"])
def test_each_iterate_is_its_place_and_its_distance_from_the_plane(name):
    scene, plane, projection = projection_of(f"{NETWORK}&projection={name}")
    assert_allclose(plane.basis @ plane.basis.T, np.eye(2), atol=1e-12)
    for run, path in zip(finished(ended_runs(scene)), projection.paths, strict=True):
        points = np.array([*run.whole_points().values()])
        lengths = np.linalg.norm(points - plane.origin, axis=1)
        assert_allclose(np.hypot(np.hypot(*path.places.T), path.distances), lengths, atol=1e-12)
        assert_allclose(path.plane_values, scene.objective.values(plane.lift(path.places)))


def test_the_best_run_ends_on_the_plane_which_holds_more_than_the_others():
    scene, _, projection = projection_of(NETWORK)
    best, path = min(zip(run_scene(scene).runs, projection.paths, strict=True), key=lambda pair: pair[0].values[-1])
    assert (path.distances[-1], path.plane_values[-1]) == (0, pytest.approx(best.values[-1]))
    assert projection.share > max(
        projection_of(f"{NETWORK}&projection={name}")[2].share for name in ("random", "start")
    )


def test_a_run_that_flies_off_moves_neither_the_plane_nor_the_window():
    alone, beside = (projection_of(f"{FAMILY}&m=cg{more}")[2] for more in ("", "&m=gd:rate=1"))
    assert (beside.window, beside.share) == (alone.window, alone.share)


@pytest.mark.parametrize("methods", ["", "&m=newton", "&m=gd&max_steps=0", "&m=gd:rate=9"])
def test_paths_that_span_no_plane_still_get_one(methods):
    _, plane, projection = projection_of(FAMILY + methods)
    assert_allclose(plane.basis @ plane.basis.T, np.eye(2), atol=1e-12)
    assert projection.share == pytest.approx(1)


def test_random_directions_have_the_length_of_each_filter_and_no_biases():
    scene = read_link(NETWORK)
    f, p = scene.objective, scene.start_point
    first, second = filter_normalised(f, p, seed=1)
    for d in (first, second):
        for part, shape in ((slice(0, 10), (5, 2)), (slice(15, 25), (2, 5))):
            assert_allclose(*(np.linalg.norm(each[part].reshape(shape), axis=1) for each in (d, p)))
        assert not d[10:15].any() and not d[25:].any()
    assert (first == filter_normalised(f, p, seed=1)[0]).all()
    assert (first != filter_normalised(f, p, seed=2)[0]).any()


def test_format_1_keeps_the_plane_that_results_are_projected_on():
    scene, _, projection = projection_of(write_link(read_link(f"v=1&{FAMILY}&m=cg")))
    assert_allclose(projection.paths[0].places, run_scene(scene).runs[0].points, atol=1e-12)
    assert (run_scene(read_link(f"{FAMILY}&m=cg")).runs[0].points == run_scene(scene).runs[0].points).all()


def test_one_coordinate_has_no_plane():
    with pytest.raises(InputError, match="two coordinates"):
        replies(ProjectionRequest(scene=read_link("formula=x^3&start=1&m=gd")))
