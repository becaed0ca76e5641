import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from thalweg.geometry.conics import Conic


@pytest.mark.parametrize("signs", [(1, 1), (-1, -1), (-1, 1), (0, 1), (-1, 0), (0, 0)])
@given(seed=st.integers(0, 2**32))
def test_a_contour_keeps_its_level_and_passes_the_point(signs, seed):
    rng = np.random.default_rng(seed)
    axes, _ = np.linalg.qr(rng.normal(size=(2, 2)))
    conic = Conic(rng.normal(size=2), rng.normal(size=2), axes @ np.diag(signs * rng.uniform(0.1, 30, 2)) @ axes.T)
    for level in (0.0, rng.normal()):
        if (curve := conic.contour(level, 5.0)) is not None:
            curve = curve[np.isfinite(curve[:, 0])]
            sizes = 1 + 30 * ((curve - conic.place) ** 2).sum(axis=1)
            assert_allclose((conic.height(curve) - level) / sizes, 0, atol=1e-9)
    assert np.nanmin(np.linalg.norm(conic.contour(0.0, 5.0) - conic.place, axis=1)) < 1e-7


@pytest.mark.parametrize(
    ("H", "name", "branches"),
    [([[2, 0], [0, 8]], "minimum", 1), ([[2, 0], [0, -8]], "saddle", 2), ([[-2, 0], [0, -8]], "maximum", 1)],
)
def test_the_stationary_point_is_named_for_its_curvature(H, name, branches):
    g = np.array([2.0, 4.0])
    conic = Conic(np.zeros(2), g, np.array(H, dtype=float))
    through, centre = conic.shapes("model", [], 5.0, "model")
    assert name in centre.label
    assert_allclose(centre.points[0], -np.linalg.solve(H, g))
    assert np.isnan(through.points[:, 0]).sum() + 1 == branches
