import tracemalloc

import numpy as np
import pytest

from thalweg.problems.autodiff.compiler import Kernel
from thalweg.problems.autodiff.graph import Graph
from thalweg.problems.formula import FormulaProblem


def test_no_name_or_number_of_the_users_reaches_the_compiler():
    graph = Graph(["my name", "sin"])
    kernel = Kernel([graph.inputs["my name"].call("sin") * 1234.5 + graph.inputs["sin"]])
    code = kernel.on_floats.__code__
    assert kernel.on_floats(0.0, 2.0) == (2,)
    assert code.co_varnames == ("x0", "x1")
    assert 1234.5 not in code.co_consts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("+".join(["x"] * 2000), 2000),
        ("*".join(["x"] * 2000), 2000),
        ("1/(" * 99 + "x" + ")" * 99, -1),
        ("max(" + ",".join(f"{i}x" for i in range(300)) + ")", 299),
    ],
    ids=["sum", "product", "nested", "max"],
)
def test_the_longest_and_deepest_formulas_compile(text, expected):
    f, p = FormulaProblem(formula=text).objective(), np.ones(1)
    assert f.gradient(p) == expected
    assert f.values(p[None]) == f.value(p)


def test_a_grid_keeps_few_arrays_however_long_the_formula():
    f = FormulaProblem(formula="+".join(f"(x - {i}y)^2" for i in range(200))).objective()
    points = np.ones((50_000, 2))
    f.values(points[:1])
    tracemalloc.start()
    f.values(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * points[:, 0].nbytes
