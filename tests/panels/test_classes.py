from base64 import b64decode
from urllib.parse import quote

import numpy as np
import pytest

from thalweg.panels.classes import BoundaryRequest, ExamplesRequest, classifier_of
from thalweg.protocol.request import replies
from thalweg.runs.driver import run_scene
from thalweg.scene.link import read_link
from thalweg.scene.scene import viewed

WINDOW = (-2, 2, -1, 3)
TABLE = "u,v,kind\n0,0,a\n0.2,0.1,a\n1,0,b\n1.1,0.3,b\n0.1,1,c\n0.4,1.2,c"
FIT = "kind=fit&loss=logistic&model=y=a*u+b*v+c&start=0,0,0&data=" + quote("u,v,y\n0,0,0\n1,0,1\n0,1,0\n1,1,1\n2,1,0")


def boundary(scene, step, **more):
    return replies(BoundaryRequest(scene=viewed(scene, step=step), window=WINDOW, **more))[-1]


def line_of(regions):
    shares = np.frombuffer(b64decode(regions.contours), "<u2").reshape(-1, 2)
    return shares[shares[:, 0] < 65535] / 65534 * 4 + WINDOW[::2]


@pytest.mark.parametrize("link", [FIT, "kind=family&name=logistic&dimension=2"])
def test_a_logistic_boundary_is_where_the_log_odds_are_zero(link):
    scene = read_link(f"{link}&m=newton")
    p, examples = run_scene(scene).runs[0].final, replies(ExamplesRequest(scene=scene))[-1]
    weights = dict(zip(scene.objective.variables, p, strict=True))
    odds = examples.points @ p[:2] + weights.get("c", 0)
    shown = boundary(scene, 500)
    assert len(line := line_of(shown.regions)) > 50
    assert np.abs(line @ p[:2] + weights.get("c", 0)).max() < 1e-3
    assert shown.wrong.tolist() == np.flatnonzero((odds > 0) != examples.labels).tolist()
    assert shown.loss == scene.objective.value(p)
    assert 0.5 < shown.accuracy == pytest.approx(1 - len(shown.wrong) / len(odds))


def test_between_three_classes_the_boundary_is_where_the_two_likeliest_tie():
    scene = read_link(f"kind=classifier&width=4&depth=1&data={quote(TABLE)}&m=adam&max_steps=30")
    shown = boundary(scene, 30, nodes=200)
    chances = np.sort(scene.objective.probabilities(run_scene(scene).runs[0].final, line_of(shown.regions)))
    assert np.median(chances[:, 2] - chances[:, 1]) < 1e-3
    assert (set(b64decode(shown.regions.classes)), shown.accuracy) == ({0, 1, 2}, 1)


def test_a_row_that_was_not_kept_is_exact_at_rest_and_named_in_playback(monkeypatch):
    link = "kind=classifier&points=20&width=4&depth=1&m=adam:rate=0.1&max_steps="
    expected = boundary(read_link(link + "37"), 99)
    monkeypatch.setattr("thalweg.runs.checkpoints.POINT_ENTRIES", 1)
    scene = read_link(link + "60")
    assert boundary(scene, 99).row == 60
    assert (boundary(scene, 37).row, boundary(scene, 37).regions.shade) == (37, expected.regions.shade)
    assert boundary(scene, 37, phase=0.5).row == 36


@pytest.mark.parametrize(
    ("table", "drawn"), [("u,kind\n0,a\n1,b\n3,a", True), ("u,v,w,k\n0,1,2,a\n5,3,1,b\n2,2,7,a", False)]
)
def test_regions_are_drawn_for_one_input_and_not_for_three(table, drawn):
    scene = read_link(f"kind=classifier&width=3&data={quote(table)}&m=adam&max_steps=3")
    assert replies(ExamplesRequest(scene=scene))[-1].points.shape == (3, 2)
    assert (boundary(scene, 3).regions is not None) == drawn


def test_other_fits_keep_their_curve():
    assert classifier_of(read_link(FIT.replace("logistic", "squared"))) is None
