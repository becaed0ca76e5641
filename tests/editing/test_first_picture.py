from numpy.testing import assert_array_equal

import thalweg
from thalweg.editing import first_picture
from thalweg.editing.adapt import AdaptRequest
from thalweg.panels.landscape import LandscapeRequest
from thalweg.protocol.request import replies
from viewing import scene_of

GRID = {"window": (-5, 5, -3, 3), "columns": 50, "rows": 30}
BEFORE = scene_of("x^2 + 10y^2", (2, 1), "gd", "cg", window=(-4, 4, -3, 3))


def test_a_new_formula_brings_the_landscape_and_the_rows_that_the_page_would_ask_for(monkeypatch):
    monkeypatch.setattr(first_picture, "FIRST_PICTURE_SECONDS", 60)
    setup, landscape, *rows, done = replies(AdaptRequest(scene=BEFORE, problem="x^2 + 12y^2", grid=GRID))
    assert (setup.follows, done.type) == (["landscape", "run"], "done")
    assert landscape.contours == replies(LandscapeRequest(scene=setup.scene, **GRID))[0].contours
    for index, run in enumerate(thalweg.run(setup.scene).runs):
        assert_array_equal([point for each in rows if each.run == index for point in each.points], run.points)


def test_no_landscape_is_drawn_for_a_window_that_has_been_left():
    setup, *others = replies(AdaptRequest(scene=BEFORE, problem="(x-1000)^2 + y^2", grid=GRID))
    assert setup.follows == ["run"]
    assert {reply.type for reply in others} <= {"steps", "done"}
