import numpy as np
import pytest

from thalweg.core.errors import InputError
from thalweg.problems.fit import FitProblem


def problem(model, header, **fields):
    width = header.count(",") + 1 if header else 3
    return FitProblem(model=model, data=f"{header}\n" + f"{','.join('1' * width)}\n" * 2, **fields)


@pytest.mark.parametrize(
    ("model", "header", "roles", "parameters"),
    [
        ("y = ax^2+bx+c", "", {"x": 1, "y": 2}, "a b c"),
        ("y = ax+b", "Y,id,X", {"x": 3, "y": 1}, "a b"),
        ("y = ax+b", "A,B", {"x": 1, "y": 2}, "a b"),
        ("y = ax+b", ",u,v", {"x": 2, "y": 3}, "a b"),
        ("y = a*exp(b*t)", "time,count", {"t": 1, "y": 2}, "a b"),
        ("y = a*exp(b*t)", "t,T,y", {"t": 1, "y": 3}, "a b"),
        ("y = a*e^(b*x)", "x,y,e", {"x": 1, "y": 2}, "a b"),
        ("y = t*x", "x,y", {"x": 1, "y": 2}, "t"),
        ("height = a*age + b", "id,HEIGHT [cm],Age (years)", {"age": 3, "height": 2}, "a b"),
        ("y = a*age + b", "id,age,height", {"age": 2, "y": 3}, "a b"),
        ("身高 = a*年龄 + b", "身高（cm）,年龄", {"年龄": 2, "身高": 1}, "a b"),
        ("b10*size + b2*rooms + b0", "size,rooms,price", {"rooms": 2, "size": 1, "y": 3}, "b0 b2 b10"),
        ("w1*x1 + w2*x2", "", {"x1": 1, "x2": 2, "y": 3}, "w1 w2"),
        ("z = ax + by", "", {"x": 1, "y": 2, "z": 3}, "a b"),
        ("v = Vmax*S/(Km + S)", "v,s", {"S": 2, "v": 1}, "Km Vmax"),
        ("y = exp(-(x - x0)^2)", "", {"x": 1, "y": 2}, "x0"),
        ("y ~ a*x + k", "x,y", {"x": 1, "y": 2}, "a k"),
        ("y = a*x + k where k = 2", "x,y", {"x": 1, "y": 2}, "a"),
        ("def f(u, a, b): return a*np.exp(b*u)", "", {"u": 1, "y": 2}, "a b"),
        ("y=a*x^4+b*x^3+c*x^2+d*x+e", "x,y", {"x": 1, "y": 2}, "a b c d e"),
        ("y = c + (d-c)/(1 + exp(b*(x-e)))", "x,y", {"x": 1, "y": 2}, "b c d e"),
        ("y = a*e^(b*x) + c*x + d", "x,y", {"x": 1, "y": 2}, "a b c d"),
        ("y = a", "", {"y": 2}, "a"),
    ],
)
def test_names_find_their_columns(model, header, roles, parameters):
    fit = problem(model, header)
    assert fit.summary().roles == roles
    assert list(fit.objective().variables) == parameters.split()
    assert np.isfinite(fit.objective().value(fit.usual_start()))


@pytest.mark.parametrize(
    ("header", "columns", "roles"),
    [
        ("x,y", {"x": "y", "y": "x"}, {"x": 2, "y": 1}),
        ("", {"x": 3, "gone": 1}, {"x": 3, "y": 2}),
        ("u,Mass (kg),v", {"y": "mass"}, {"x": 1, "y": 2}),
        ("a,b", {"a": None, "b": None}, {"x": 1, "y": 2}),
        ("x,x,y", {"x": 2}, {"x": 2, "y": 3}),
    ],
)
def test_the_user_can_say_which_column_is_which(header, columns, roles):
    assert problem("y = ax + b", header, columns=columns).summary().roles == roles


@pytest.mark.parametrize(
    ("fit", "cause", "field"),
    [
        (problem("", "x,y"), "model is empty", "model"),
        (problem("y = a*(x", "x,y"), "never closed", "model"),
        (problem("y = a*x + b + e", "x,y"), "2.718 or a parameter", "model"),
        (problem("y = 2x", "x,y"), "no parameter", "model"),
        (problem("y = a*weight + b", "age,y"), "uses no column.*age", "model"),
        (problem("hieght = a*age", "age,weight,height"), "Did you mean height", "model"),
        (problem("+".join(f"b{i}*x" for i in range(60)), "x,y"), "at most 50 parameters", "model"),
        (problem("y = ax", "x"), "No column of numbers is left for y", "data"),
        (problem("y = ax", "x,x,y"), "Columns 1 and 2", "data"),
        (problem("y = ax", "x,y", columns={"x": "time"}), "no column “time”", "columns"),
    ],
)
def test_a_model_that_does_not_suit_the_table_is_refused(fit, cause, field):
    with pytest.raises(InputError, match=cause) as caught:
        fit.objective()
    assert caught.value.field == f"problem.{field}"


@pytest.mark.parametrize(
    ("model", "data", "roles"),
    [
        ("y = a*x+b", "Ann,1,2\nBo,3,4", {"x": 2, "y": 3}),
        ("y = a*x+b", "axis,x,y,z\nx,1,2,3\ny,3,4,5", {"x": 2, "y": 3}),
        ("y = a*x+b", "id,dose,response\n7,5,2\n3,6,4", {"x": 2, "y": 3}),
        ("y = a*x+b", "No.,dose,response\n1,5,2\n2,6,4\n,7,5", {"x": 2, "y": 3}),
        ("y = a*x+b", "# dose response\n1 5 2\n2 6 4", {"x": 2, "y": 3}),
        ("y = a*x+b", "姓名,序号,剂量,反应\n甲,1,5,2\n乙,2,6,4", {"x": 3, "y": 4}),
        ("y = a*x+b", "id,response\n1,2\n2,4", {"x": 1, "y": 2}),
        ("y = a*x+b", "index,angle,error\n1.33,5,2\n1.5,6,4", {"x": 1, "y": 2}),
        ("y = a*x+b", "year,dose,response\n1,5,2\n2,6,4", {"x": 1, "y": 2}),
        ("z = a*x+b*y", "id,u,v\n1,5,2\n2,6,4", {"x": 1, "y": 2, "z": 3}),
        ("y = a*id+b", "id,dose,y\n1,5,2\n2,6,4", {"id": 1, "y": 3}),
    ],
)
def test_labels_and_row_numbers_are_passed_over(model, data, roles):
    assert FitProblem(model=model, data=data).summary().roles == roles
