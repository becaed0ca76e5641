"""What is drawn depends on the work that it takes, and not on the machine's speed."""

import sys
import time

import numpy as np
import pytest

from thalweg.editing.setup import OpenRequest
from thalweg.panels.landmarks import LandmarksRequest
from thalweg.panels.landscape import LandscapeRequest
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import replies
from thalweg.runs.cost import advance_within
from thalweg.runs.driver import drive
from viewing import ROSENBROCK, scene_of

WINDOW = (-2, 2, -2, 2)
LONG = "+".join(f"sin({i}.5x+y)" for i in range(150))


def drawn():
    scene = scene_of(ROSENBROCK, [-1.2, 1], "gd", layers=["stationary"])
    pictures = replies(LandscapeRequest(scene=scene, window=WINDOW, columns=101, rows=75))
    return (
        replies(OpenRequest(scene=scene))[0].scene.view.window,
        [(each.columns, each.shade) for each in pictures],
        replies(LandmarksRequest(scene=scene, window=WINDOW))[0].stationary,
        replies(RunRequest(scene=scene, compare=True))[-1].comparison.lowest,
    )


def test_a_slower_machine_draws_the_same(monkeypatch):
    usual = drawn()
    assert usual[2] and usual[3] is not None
    monkeypatch.setattr("thalweg.core.limits.RUN_SECONDS", np.inf)
    for module in [each for name, each in sys.modules.items() if name.startswith("thalweg.")]:
        for clock in {"perf_counter", "process_time"} & vars(module).keys():
            monkeypatch.setattr(module, clock, lambda: 1e4 * time.perf_counter())
    assert drawn() == usual


def test_a_long_formula_is_drawn_coarsely_first():
    request = LandscapeRequest(scene=scene_of(LONG, [1, 1]), window=WINDOW, columns=480, rows=480)
    assert [each.columns for each in replies(request)] == [240, 480]


@pytest.mark.parametrize("seconds", [0, np.inf])
def test_a_run_stops_when_its_work_is_spent_however_it_is_sliced(seconds):
    scene = scene_of(ROSENBROCK, [-1.2, 1], "gd")
    driver = drive(scene, 0)
    list(advance_within(driver, scene.objective, 200 * scene.objective.work.gradient, seconds))
    # A row takes a gradient for the method and one for the driver.
    assert (driver.row_count, driver.verdict) == (101, None)
