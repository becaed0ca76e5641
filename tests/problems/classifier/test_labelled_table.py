import pytest
from numpy.testing import assert_allclose, assert_array_equal

import thalweg
from thalweg.editing.adapt import AdaptRequest
from thalweg.problems.classifier import ClassifierProblem
from thalweg.protocol.request import replies
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

FLOWERS = """id,name,length,width,species
1,Ann,5.1,3.5,setosa
2,Bo,4.9,,setosa
3,Cy,7.0,3.2,Virginica
4,Di,6.4,3.1,virginica
5,Ed,5.5,2.3,versicolor
6,Flo,4.6,3.4,setosa
7,Gus,5.7,2.8,versicolor
"""


def scene_of(**problem):
    return read_scene({"problem": {"kind": "classifier", **problem}, "methods": ["adam"]})


def test_the_guesses_are_shown():
    problem = ClassifierProblem(data=FLOWERS)
    assert problem.examples().labels.tolist() == [0, 2, 2, 1, 0, 1]
    assert problem.notes() == [
        "A 2-32-32-3 network, with 1,251 weights.",
        "The class is column species: setosa, versicolor, Virginica. The inputs are length, width. 6 rows were used. "
        "Columns not used: id, name. Left out: line 3 (a missing value).",
    ]


def test_a_class_may_be_a_number_in_any_column():
    examples = ClassifierProblem(data="label,x\n10,0.3\n2,1.5\n10.0,0.1\n2,2.5").examples()
    assert (examples.classes, examples.labels.tolist(), examples.inputs) == (["2", "10"], [1, 0, 1, 0], ["x"])


def test_a_link_holds_only_the_used_cells_and_gives_the_same_function():
    scene = scene_of(data=FLOWERS, target="Species", inputs=["width", 3], width=3)
    link = write_link(scene)
    opened = read_link(link)
    assert "Ann" not in link
    assert write_link(opened) == link
    assert_array_equal(opened.objective.gradient(opened.start_point), scene.objective.gradient(scene.start_point))


def test_the_inputs_units_change_nothing():
    small, large = (scene_of(data=f"x,c\n1{e},a\n2{e},b\n4{e},a\n7{e},b") for e in ("e-200", "e200"))
    assert_allclose(small.objective.gradient(small.start_point), large.objective.gradient(large.start_point), atol=1e-6)


@pytest.mark.parametrize(
    ("problem", "said"),
    [
        ({"data": FLOWERS, "target": "colour"}, "no column “colour”. The table has id, name"),
        ({"data": FLOWERS, "inputs": ["name"]}, "“Ann” in column name"),
        ({"data": FLOWERS, "dataset": "moons"}, "leave “dataset” out"),
        ({"data": "x,c\n1.5,a\n2.5,a", "target": 2}, "2 to 50 classes"),
        ({"data": "x,y\n1.5,0.1\n2.5,0.7"}, "No column looks like a class"),
        ({"dataset": "table"}, "empty"),
        ({"width": 1000}, "1,006,002 weights"),
    ],
)
def test_a_refusal_names_its_cause(problem, said):
    with pytest.raises(thalweg.InputError, match=said):
        scene_of(**problem)


def test_a_scene_that_turns_to_a_network_gets_methods_for_training():
    scene = {"problem": "x^2 + y^2", "start": [1, 1], "methods": ["newton"], "stop": {"max_steps": 2}}
    setup = replies(AdaptRequest(scene=scene, problem={"kind": "classifier", "points": 8, "width": 2}))[0]
    assert [method.method for method in setup.scene.methods] == ["hessian_free", "adam", "sgd"]
    assert setup.rows == 8
