import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.panels.seeds import SeedsRequest
from thalweg.protocol.request import replies
from thalweg.runs.driver import run_scene
from thalweg.scene.link import read_link


def repeats(link):
    return replies(SeedsRequest(scene=read_link(link)))[-1].repeats


def test_the_seeds_of_a_noisy_run_are_the_runs_of_the_next_seeds():
    link = "formula=x^2+3y^2&start=1,1&m=newton&m=gd:rate=0.1,noise=0.5&max_steps=300"
    for seed, repeat in zip((5, 6), repeats(f"{link}&seed=4&seeds=3"), strict=True):
        assert (repeat.run, repeat.rows[-1]) == (1, 300)
        assert_allclose(repeat.points, run_scene(read_link(f"{link}&seed={seed}")).runs[1].points[repeat.rows])


@pytest.mark.parametrize(
    "problem", ["family&name=logistic&dimension=3", "family&name=network&dimension=6", "classifier&width=1"]
)
def test_other_seeds_draw_other_batches_of_the_same_data(problem):
    link = f"kind={problem}&m=sgd:rate=0.1&max_steps=5&seeds=3"
    first, second = repeats(link)
    assert_allclose(first.values, read_link(link).objective.values(first.points), rtol=1e-6)
    assert (first.points[0] == second.points[0]).all() and not np.allclose(first.points[1], second.points[1])
