"""A run's own label and start."""

from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import thalweg
from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.setup import OpenRequest
from thalweg.editing.window import shows
from thalweg.exports.result_text import csv_parts
from thalweg.protocol.request import replies
from thalweg.scene.link import method_text, read_link, write_link
from thalweg.scene.method_text import read_method
from thalweg.scene.scene import read_scene

BOWL = "x^2+10y^2"


def scene_with(*methods, start=(3, 1)):
    return read_scene({"problem": {"formula": BOWL}, "start": start, "methods": methods})


@pytest.mark.parametrize("name", ["gd", "adam", "cg", "hybrid", "nelder_mead"])
def test_a_run_from_its_own_start_is_the_run_of_a_scene_that_starts_there(name):
    own, usual = thalweg.run(BOWL, (3, 1), [{"method": name, "start": np.array([-20, 7])}, name]).runs
    alone = thalweg.run(BOWL, (-20, 7), [name]).runs[0]
    assert np.array_equal(own.points, alone.points) and own.verdict == alone.verdict
    assert usual.points[0].tolist() == [3, 1]


def test_a_scene_needs_no_start_if_every_run_has_one():
    assert scene_with({"method": "gd", "start": [1, 2]}, start=None).start_point.tolist() == [1, 2]


@settings(max_examples=60)
@given(st.text('ab1 ,=:"\\&#%+;-_<é步', min_size=1, max_size=12).filter(str.strip))
def test_any_label_survives_a_link_and_the_command_line(label):
    scene = scene_with({"method": "gd", "label": label, "start": [-1e-7, 2], "rate": 0.1})
    assert scene.methods[0].label == label.strip()
    assert read_link(write_link(scene)).methods == scene.methods
    assert scene_with(read_method(method_text(scene.methods[0]))).methods == scene.methods


@pytest.mark.parametrize("start", ["1,-2", "(1, −2)", "[1,-2]", "1;-2"])
def test_a_start_may_be_typed_among_the_options(start):
    [method] = scene_with(read_method(f"gd:start={start},rate=0.1")).methods
    assert (method.start, method.rate) == ((1, -2), 0.1)


@pytest.mark.parametrize(
    ("options", "field", "words"),
    [
        ({"start": [1, 2, 3]}, "start", "each of x, y, but has 3"),
        ({"start": [1, "nan"]}, "start.1", "finite"),
        ({"label": "a\nb"}, "label", "one line"),
        ({"label": "a" * 61}, "label", "at most 60"),
        ({"method": "hybrid", "then": {"method": "gd", "start": [1, 2]}}, "then.start", "to the hybrid"),
    ],
)
def test_a_bad_one_is_refused_by_name(options, field, words):
    with pytest.raises(thalweg.InputError, match=words) as refusal:
        scene_with("cg", {"method": "gd", **options})
    assert refusal.value.field == f"methods.1.{field}"


def test_a_users_method_keeps_its_own_meaning_of_either_name(own_code):
    class WithOptions(thalweg.Method):
        start: float = 0.5
        label: int = 2

        def steps(self, f, p):
            yield p * self.start * self.label

    class WithHelper(thalweg.Method):
        label: ClassVar[int] = 4

        def start(self, p):
            return p / self.label

        def steps(self, f, p):
            yield self.start(p)

    class Derived(WithHelper):
        pass

    result = thalweg.run(BOWL, (4, 8), ["with_options:start=0.125", WithHelper, Derived])
    assert [run.points.tolist() for run in result.runs] == [[[4, 8], [1, 2]]] * 3
    assert result.runs[0].method.shown_name() == "With options"
    assert read_link(write_link(result.scene)).methods == result.scene.methods


@pytest.mark.parametrize(("formula", "kept"), [("x^2+5y^2", (1, 2)), ("x^2", None), ("x^2-log(1.5-y)", None)])
def test_an_own_start_is_carried_to_a_new_problem_where_it_is_a_point_of_it(formula, kept):
    scene = scene_with({"method": "gd", "start": [1, 2], "label": "Near"})
    [method] = replies(AdaptRequest(scene=scene, problem={"formula": formula}))[0].scene.methods
    assert (method.start, method.label) == (kept, "Near")


def test_the_window_shows_every_start():
    scene = scene_with("cg", {"method": "cg", "start": [-40, 25]})
    window = replies(OpenRequest(scene=scene))[-1].scene.view.window
    assert shows(window, np.array([3, 1])) and shows(window, np.array([-40, 25]))


def test_a_label_is_readable_in_a_csv_and_starts_no_formula():
    text = "".join(csv_parts(thalweg.run(BOWL, (3, 1), [{"method": "newton", "label": "=From here;=1+1"}])))
    assert text.splitlines()[1].startswith("0,newton:label==From here%3B=1+1,")
