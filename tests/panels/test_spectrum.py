import numpy as np
from numpy.testing import assert_allclose

from thalweg.numerics.lanczos import top_eigenvalues
from thalweg.panels.paths import whole_run
from thalweg.panels.spectrum import CurvatureRequest
from thalweg.protocol.request import replies
from thalweg.protocol.slices import finished
from thalweg.scene.link import read_link


def test_the_top_eigenvalues_along_a_run_are_those_of_the_dense_hessian():
    scene = read_link("kind=classifier&points=40&width=7&m=sgd&m=adam&max_steps=8&run=1")
    found, points = replies(CurvatureRequest(scene=scene))[-1], finished(whole_run(scene, 1)).whole_points()
    assert found.rows.tolist() == [*range(9)]
    dense = [np.linalg.eigvalsh(scene.objective.hessian(points[row]))[:-6:-1] for row in found.rows]
    assert_allclose(found.values, dense, rtol=1e-3)


def test_an_outlying_eigenvalue_is_found_once_and_an_unsettled_one_is_left_out():
    spectrum = np.append(np.linspace(-1, 1, 500), [1e3, 1e8])
    *_, top = top_eigenvalues(spectrum.__mul__, np.ones(502), 3, 60)
    assert_allclose(top, [1e8, 1e3, 1], rtol=1e-2)
    *_, top = top_eigenvalues(spectrum.__mul__, np.ones(502), 3, 5)
    assert_allclose(top, [1e8, 1e3, np.nan])
