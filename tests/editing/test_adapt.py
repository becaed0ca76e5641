import pytest

from thalweg.core.errors import InputError
from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.presets import presets
from thalweg.protocol.request import replies
from thalweg.scene.scene import read_scene, viewed

YEARS = "x,y\n2000,3\n2010,5\n2020,9\n"


def adapted(scene, **fields):
    return replies(AdaptRequest(scene=scene, problem=scene.problem.model_copy(update=fields)))[0].scene


def names(scene):
    return [method.method for method in scene.methods]


@pytest.fixture
def line():
    return replies(AdaptRequest(scene=presets().opening, example="line"))[0].scene


@pytest.mark.parametrize("fields", [{"data": YEARS}, {"model": "y = a*exp(b*x)"}])
def test_an_examples_start_does_not_carry_over_and_gauss_newton_joins(line, fields):
    assert (line.start, names(line)) == ((-1, -1), ["gd", "cg"])
    dragged = line.model_copy(update={"problem": line.problem.model_copy(update={"data": "x,y\n0,1\n1,2\n"})})
    for before in (line, dragged):
        scene = adapted(before, **fields)
        assert (scene.start, names(scene)) == (None, ["gd", "cg", "gauss_newton"])
        assert (scene.view.run, scene.view.step) == (2, scene.stop.max_steps)


def test_an_example_keeps_its_start_under_another_loss(line):
    scene = adapted(line, loss="huber")
    assert (scene.start, names(scene)) == ((-1, -1), ["gd", "cg"])


def test_the_users_start_is_kept_while_the_cost_has_a_value_there(line):
    moved = read_scene(line.model_dump() | {"start": (2, 3)})
    assert adapted(moved, data=YEARS).start == (2, 3)
    assert adapted(moved, data=YEARS, model="y = a*exp(b*x)").start is None


def test_gauss_newton_stays_out_once_it_is_removed_or_the_methods_are_locked(line):
    without = adapted(line, data=YEARS).model_copy(update={"methods": line.methods})
    assert names(adapted(without, model="y = a*x^b")) == ["gd", "cg"]
    assert names(adapted(viewed(line, locked=("methods",)), data=YEARS)) == ["gd", "cg"]


def test_only_a_positive_definite_a_has_a_shape():
    scene = read_scene({"problem": {"kind": "quadratic", "A": [[1, 2], [2, 1]]}, "start": (1, 1), "methods": ()})
    with pytest.raises(InputError, match="positive definite"):
        list(AdaptRequest(scene=scene, problem=scene.problem, other_form=True).answer())
