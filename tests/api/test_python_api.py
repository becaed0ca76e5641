import io
import pickle
import subprocess
import sys

import numpy as np
import pytest

import thalweg
from thalweg import Newton
from thalweg.methods.base.method import known_methods
from thalweg.runs.driver import run_scene
from thalweg.runs.result import to_json

SCENE = {"problem": {"formula": "x^2+a*y^2", "parameters": {"a": 10}}, "start": [3, 1], "methods": ["newton"]}


def test_the_columns_are_arrays():
    result = thalweg.run("x^2+10y^2", start=(3, 1), methods=[{"method": "gd", "rate": 0.05}, "newton"])
    descent, newton = result.runs
    assert result.variables == ["x", "y"]
    assert descent.points[:2] == pytest.approx(np.array([[3, 1], [2.7, 0]]))
    for column in (descent.values, descent.gradient_norms, descent.cost.gradients):
        assert column.shape == (len(descent.points),)
    assert newton.verdict.kind == "minimum"


@pytest.mark.parametrize(
    "arguments",
    [
        (SCENE,),
        (thalweg.Scene.model_validate(SCENE),),
        ("x^2+10y^2", np.array([3, 1]), "newton"),
        ("x^2+10y^2", [3, 1], Newton()),
        ("x^2+10y^2", np.array([[3], [1]], dtype=np.float32), [Newton()]),
        ("x^2+10y^2", (np.int64(3), 1), {"method": "newton"}),
    ],
)
def test_every_form_gives_the_same_run(arguments):
    (run,) = thalweg.run(*arguments).runs
    assert run.values.tolist() == pytest.approx([19, 0])


def test_one_coordinate_takes_a_bare_number():
    assert thalweg.run("(x-2)^2", 5, "newton").runs[0].points.tolist() == [[5], [2]]


@pytest.mark.parametrize("scene", [SCENE, thalweg.Scene.model_validate(SCENE)])
def test_arguments_replace_parts_of_a_scene_and_leave_it_alone(scene):
    (run,) = thalweg.run(scene, (1, 2), "cg", parameters={"a": 3}, max_steps=np.int64(0)).runs
    assert (run.method.method, run.values.tolist()) == ("cg", [13])
    assert thalweg.run(scene).runs[0].values[0] == 19


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        (("x^2+", 1, "gd"), "problem.formula"),
        (("x^2+y^2", (1, 2, 3), "gd"), "start"),
        (("x^2+y^2", (1, (2, 3)), "gd"), "start.1"),
        (("x^2", np.nan, "gd"), "start.0"),
        (({"problem": "x^2"}, 1), "methods"),
        (("x^2", 1, 3), "methods.0"),
        ((thalweg.Newton,), "problem"),
        (("x^2", 1, "gauss_newton"), "methods.0.method"),
        (("x^2", 1, [3]), "methods.0"),
    ],
)
def test_bad_input_raises_an_error_that_names_the_field(arguments, field):
    with pytest.raises(thalweg.InputError) as caught:
        thalweg.run(*arguments)
    assert caught.value.field == field


def test_a_run_loads_no_web_library_and_no_view():
    heavy = {"starlette", "uvicorn", "thalweg.views"}
    code = f"import sys, thalweg; thalweg.run('x^2', 1, 'gd'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_formula_with_no_methods_gets_the_usual_ones():
    assert [run.method.method for run in thalweg.run("x^2", 1).runs] == ["gd", "newton", "cg", "hessian_free"]


def test_every_built_in_method_has_its_class_at_the_top():
    assert set(known_methods().values()) <= {getattr(thalweg, name) for name in thalweg.__all__}


def test_an_unknown_argument_is_named():
    with pytest.raises(TypeError, match=r"maxiter.*max_steps"):
        thalweg.run("x^2", 1, maxiter=3)


def test_a_result_knows_its_scene_but_keeps_it_out_of_its_json():
    result = thalweg.run(SCENE)
    assert to_json(result) == to_json(run_scene(thalweg.Scene(**SCENE))) == to_json(thalweg.run(result.scene))


def test_a_result_prints_its_notes_and_one_line_a_run_and_can_be_pickled():
    result = pickle.loads(pickle.dumps(thalweg.run(SCENE)))
    assert repr(result) == (
        "<thalweg.Result\n  This is a function of x, y. Any other name is a parameter: a = 10.\n"
        "  newton: Reached a minimum at (0, 0) in 1 step.>"
    )


def test_a_name_that_became_a_parameter_is_noted_with_its_value():
    result = thalweg.run("x^2 + y^2 + z^2 + k", (1, 1), "newton", parameters={"k": 4.1e-15})
    assert result.notes == ["This is a function of x, y. Any other name is a parameter: k = 4.1e−15, z = 1."]
    assert result._repr_html_().startswith(f"<p>{result.notes[0]}</p><iframe")
    assert thalweg.run("x^2 + y^2", (1, 1), "newton").notes == []


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_result_prints_where_the_output_has_no_greek_and_no_minus_sign(encoding, monkeypatch):
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), encoding))
    print(thalweg.run("f(θ) = (θ + κ)^2 + 时 where 时 = 2", 1, "newton"), flush=True)
    printed = output.buffer.getvalue().decode(encoding)
    assert "function of theta" in printed and "kappa = 1" in printed and "-1" in printed


def test_a_method_can_be_spelt_as_on_the_command_line():
    assert thalweg.run("x^2", 1, "gd:rate=0.25").runs[0].points[1] == [0.5]
    assert thalweg.run("x^2", 1, ["newton-cg"]).runs[0].method.method == "newton_cg"


def test_parameters_go_only_with_a_formula():
    scene = {"problem": {"kind": "quadratic", "condition": 5}, "start": [1, 1], "methods": ["cg"]}
    with pytest.raises(thalweg.InputError, match="Only a formula has parameters"):
        thalweg.run(scene, parameters={"a": 1})
