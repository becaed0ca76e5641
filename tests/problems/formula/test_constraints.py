import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.cli import main
from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.presets import presets
from thalweg.problems.formula import FormulaProblem
from thalweg.protocol.request import replies
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

# Each text with the values of its links at (3, 5), where an equality's is in a list.
MEANINGS = {
    "x² + y² ≤ 1": [33],
    "x =< 1 and y => 2": [2, -3],
    "x + y == 1\n-x + y < 2": [[7], 0],
    "x + y\n <= 1": [7],
    "-1 <= y <= a/2": [-6, 4.5],
    "x<-1": [4],
    "x, y >= 1": [-2, -4],
    "0 <= x, y <= 1": [-3, 2, -5, 4],
    "x <= a, y <= b": [2, 4],
    "x <= y, y <= 1": [-2, 4],
    "x ∈ [0, 1]": [-3, 2],
    r"(x,y) \in [0,1] \times [2,\infty)": [-3, 2, -3],
    r"x \in \mathbb{R}, y \in \mathbb{R}_+": [-5],
    r"x \geqslant 1 \quad y \le \frac{1}{2}": [-2, 4.5],
    "max(x, y) <= 1; |x - y| >= 3": [4, 1],
    "c1: x <= 2 (3)": [1],
    "g(x, y) = x + y - 1 = 0": [[7]],
}
# Each means: maximise 3x + 2y where x + y <= 4, x >= 0 and y >= 0.
PROGRAMMES = [
    "max 3x + 2y s.t. x + y <= 4, x, y >= 0",
    "Maximize: z = 3x + 2y\nSubject to:\n  x + y ≤ 4\n  x, y ≥ 0",
    "maximise (3x + 2y), such that x + y <= b and x >= 0 and y >= 0 where b = 4",
    "max: 3x + 2y; x + y <= 4; x >= 0; y >= 0;",
    "最大化 3x+2y 约束条件：x+y≤4，x,y≥0",
    "max 3x1 + 2x2 st x1 + x2 <= 4, x >= 0",
    r"\max_{u,v}\; 3u + 2w v \quad \text{s.t.} \quad u + v \le 4,\; u, v \ge 0",
    r"\begin{aligned} \max_{x,y} \quad & 3x+2y \\ \text{s.t.} \quad & x+y &\le 4 \\ & x, y &\geq 0 \end{aligned}",
    r"$$\begin{array}{ll} \text{maximize} & 3x+2y \\ \text{subject to} & x+y \leq 4 \\ & x,y \ge 0 \end{array}$$",
    r"\max z=3x_1+2x_2 \\ \text{s.t.}\begin{cases} x_1+x_2\le 4 \\ x_1,x_2\ge 0\end{cases}",
    r"{\displaystyle {\begin{aligned}&{\underset {x,y}{\operatorname {maximize} }}&&3x+2y\\"
    r"&\operatorname {subject\;to} &&x+y\leq 4\\&&&x,y\geq 0\end{aligned}}}",
]
# Each text has a ▸ before the offending character.
REFUSALS = {
    "▸x + y": "compares nothing",
    "x <=▸": "side of the comparison is missing",
    "x >= 0, y ▸+ <= 1": "“y + <= 1”",
    "▸1 <= 2": "constant",
    "▸0*x*y <= 2": "constant",
    "▸x - x <= a": "constant",
    "y >= 0; ▸log(x - 5) <= 1": "“log(x - 5) <= 1”: It has no value at the start",
    "x >= ▸0 y >= 0": "run together",
    "x <= ▸0,5": "decimal comma",
    "x <= 0 ▸or x >= 1": "“or”",
    "x ∈ ▸{0, 1}": "no integers",
    "▸||x|| <= 1": "no norms",
}
P = np.array([3.0, 5.0])


def scene_of(problem):
    return read_scene({"problem": problem, "start": P.tolist(), "methods": ["gd"]})


@pytest.mark.parametrize(("text", "links"), MEANINGS.items())
def test_a_constraint_means_what_it_says_and_survives_a_link(text, links):
    scene = scene_of({"formula": "x*y", "constraints": [text]})
    constraints = scene.objective.constraints
    assert constraints.equality.tolist() == [isinstance(link, list) for link in links]
    assert_allclose(constraints.value(P), np.hstack(links))
    assert_allclose(constraints.values(P[None]), [np.hstack(links)])
    assert read_link(write_link(scene)) == scene


@pytest.mark.parametrize("text", PROGRAMMES)
def test_a_programme_is_the_same_whole_and_as_the_page_splits_it(text):
    setup = next(iter(replies(AdaptRequest(scene=presets().opening, problem={"formula": text}))))
    assert len(setup.scene.problem.constraints) == 3
    assert [each.entry for each in setup.constraints] == [0, 1, 2]
    assert setup.constraints[2].latex.endswith(r"\ge 0")
    for f in (FormulaProblem(formula=text).objective(), setup.scene.objective):
        assert (f.value(P), f.negated) == (-19, True)
        assert_allclose(f.constraints.value(P), [4, -3, -5])


@pytest.mark.parametrize(
    "text", ["max(x, y)", r"\max\{x, y\}", "min max(x, y)", "max(x, y) # such that x < y", "max_a*y + 0x"]
)
def test_a_function_called_max_is_not_a_heading(text):
    f = FormulaProblem(formula=text).objective()
    assert (f.value(P), f.negated, f.constraints) == (5, False, None)


@pytest.mark.parametrize(("marked", "cause"), REFUSALS.items())
def test_a_refusal_names_the_constraint_and_the_place(marked, cause):
    text, position = marked.replace("▸", ""), marked.index("▸")
    for problem, place in (
        ({"formula": "x*y", "constraints": ["x <= 9", text]}, ("problem.constraints.1", position)),
        ({"formula": f"x*y s.t. {text}"}, ("problem.formula", 9 + position)),
    ):
        with pytest.raises(thalweg.InputError, match="In the constraint") as refusal:
            scene_of(problem)
        assert cause in str(refusal.value)
        assert (refusal.value.field, refusal.value.position) == place


def test_there_are_at_most_twenty():
    bounds = [f"x <= {bound}" for bound in range(21)]
    assert len(scene_of({"formula": "x*y", "constraints": bounds[:20]}).objective.constraints) == 20
    for constraints in (bounds, [", ".join(bounds)]):
        with pytest.raises(thalweg.InputError, match="at most 20"):
            scene_of({"formula": "x*y", "constraints": constraints})


def test_names_and_derivatives_are_shared_with_the_formula():
    problem = {"formula": "(1-u)^2 where u = 2x", "constraints": ["y = a x^2", "u >= y"], "parameters": {"a": 2}}
    f = scene_of(problem).objective
    assert (list(f.variables), f.constraints.linear.tolist()) == (["x", "y"], [False, True])
    assert_allclose(f.constraints.jacobian(P), [[-12, 1], [-2, 1]])
    assert_allclose(f.constraints.hessian(P, np.array([3.0, 7.0])), [[-12, 0], [0, 0]])


def test_a_fit_and_its_sketch_are_constrained_by_the_models_parameters():
    data = "x,y\n" + "".join(f"{i},{i % 7}\n" for i in range(1100))
    problem = {"kind": "fit", "model": "y = a*exp(-b*x)", "data": data, "constraints": ["a*b <= 1"]}
    assert_allclose(scene_of(problem).objective.sketch().constraints.value(P), [14])
    with pytest.raises(thalweg.InputError, match="x is none of the variables a, b"):
        scene_of(problem | {"constraints": ["x <= 1"]})


def test_editing_keeps_the_constraints_and_a_pasted_programme_replaces_them():
    def constraints_after(scene, **fields):
        return next(iter(replies(AdaptRequest(scene=scene, **fields)))).scene.problem.constraints

    scene = scene_of({"formula": "x*y", "constraints": ["x <= 9"]})
    assert constraints_after(scene, problem={"formula": "x*y^2"}) == ("x <= 9",)
    assert constraints_after(scene, problem={"formula": "x*y s.t. y≥0"}) == ("y >= 0",)
    quadratic = scene_of({"kind": "quadratic", "condition": 3, "constraints": ["x + y = 1"]})
    assert constraints_after(quadratic, problem=quadratic.problem, other_form=True) == ("x + y = 1",)


def test_a_link_that_is_typed_by_hand_may_hold_a_functions_comma():
    scene = read_link("#formula=x*y&constraints=max(x,y)<=1,x>=0&start=0,0&m=gd")
    assert scene.problem.constraints == ("max(x,y)<=1", "x>=0")


def test_the_command_line_takes_constraints_and_points_at_a_fault(capsys):
    assert main(["run", "(x-3)^2", "-c", "-x >= -1", "--start", "0", "-m", "newton"]) == 0
    assert "violates -x ≥ -1" in capsys.readouterr().out
    assert main(["run", "(x-3)^2", "-c", "x + <= 1", "--start", "0"]) == 2
    assert capsys.readouterr().err.endswith("\n  x + <= 1\n    ^\n")
