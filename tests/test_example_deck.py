"""The slides of examples/lecture.html."""

import re
from pathlib import Path

import pytest

import thalweg
from thalweg.scene.link import read_link

SLIDES = (Path(__file__).parents[1] / "examples/lecture.html").read_text(encoding="utf-8").split("<section>")[1:]


@pytest.mark.parametrize("number", range(10))
def test_each_link_opens_and_has_the_steps_that_the_clicker_asks_for(number):
    (link,) = re.findall(r'data-src="thalweg/(#[^"]+)"', SLIDES[number])
    result = thalweg.run(read_link(link))
    steps = [int(step) for step in re.findall(r'data-thalweg-step="(\d+)"', SLIDES[number])]
    assert result.scene.view.embed
    assert max(len(run.points) for run in result.runs) > max([result.scene.view.step, *steps])
