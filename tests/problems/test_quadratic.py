import numpy as np
import pytest

import thalweg
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

A = np.array([[4, 0.5, 0], [0.5, 3, -1], [0, -1, 2000]])


def scene(**problem):
    return read_scene({"problem": {"kind": "quadratic", **problem}, "methods": ["cg"]})


@pytest.mark.parametrize(
    ("matrix", "vector"),
    [
        (A, np.array([[1], [2], [3]])),
        (str(A), "[1. 2.\n 3.]"),
        (f"A = np.{A!r}", "b = np.array([1, 2, 3])"),
        ("A = [4 1/2 0; 1/2 3 -1; 0 -1 2e3];", "[1; 2; 3]"),
        ("[4 .5 0\n .5 3 −1\n 0 −1 2000]", "[1 2 3]'"),
        ("4,0.5,0\r\n0.5,3,-1\r\n0,-1,2000\r\n", "1,2,3"),
        ("4;0,5;0\n0,5;3;-1\n0;-1;2000", "1\n2\n3"),
        (",0,1,2\n0,4,0.5,0\n1,0.5,3,-1\n2,0,-1,2000", "1 2 3"),
        ("A =\n\n   1.0e+03 *\n\n 0.0040 0.0005 0\n 0.0005 0.0030 -0.0010\n 0 -0.0010 2.0000\n", "b =\n\n 1\n 2\n 3"),
    ],
)
def test_a_and_b_are_read_as_people_write_them_and_survive_a_link(matrix, vector):
    read = scene(A=matrix, b=vector)
    assert (np.array(read.problem.A).tolist(), read.problem.b) == (A.tolist(), (1, 2, 3))
    assert read_link(write_link(read)).problem == read.problem


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"A": "1 2 3; 4 5 6"}, "square"),
        ({"A": A, "b": [1, 2]}, "b needs 3"),
        ({"A": "1,2\n3,x"}, "none missing"),
        ({"A": "hilb(999999)"}, "at most"),
    ],
)
def test_a_wrong_shape_is_refused_with_the_cause(problem, cause):
    with pytest.raises(thalweg.InputError, match=cause):
        scene(**problem)


def test_a_matrix_that_is_not_symmetric_is_noted():
    assert "not symmetric" in thalweg.run(scene(A=np.triu(A))).notes[0]


@pytest.mark.parametrize(("n", "most"), [(5, 8), (8, 25), (12, 50), (20, 100)])
def test_cg_on_a_hilbert_matrix_stops_at_the_first_small_residual(n, most):
    """Nocedal and Wright, exercise 5.1."""
    run = thalweg.run(read_link(f"kind=quadratic&A=hilbert({n})&b=1&m=cg&tolerance=1e-6")).runs[0]
    H = 1 / (np.arange(n) + np.arange(n)[:, None] + 1)
    assert np.linalg.norm(H @ run.final - 1) <= 1e-6 < run.gradient_norms[:-1].min()
    assert len(run.points) - 1 <= most
    assert "within the tolerance" in run.verdict.message
