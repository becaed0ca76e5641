import pytest

import thalweg
from thalweg.problems.fit import FitProblem

DATA = "height,age,weight\n150,30,50\n160,22,58\n175,41,72\n181,35,80\n168,50,66"


@pytest.mark.parametrize(
    ("word", "parameter", "column"),
    [("heigth", "heigth", "column 1"), ("Hieght", "Hieght", "column 1"), ("heights", "s", "height")],
)
def test_a_misspelt_column_that_became_a_parameter_is_noted(word, parameter, column):
    problem = {"kind": "fit", "model": f"weight = {word}*a + b*age", "data": DATA}
    result = thalweg.run({"problem": problem}, (1, 1, 1), "gauss_newton", max_steps=0)
    assert parameter in result.variables
    assert result.notes[1:] == [f"There is no column “{word}”, so {parameter} is a parameter. Did you mean {column}?"]


@pytest.mark.parametrize(
    ("model", "columns"),
    [("weight = slope*height + exp(offset)", {}), ("weight = height0 + b*age", {"height0": None})],
)
def test_other_parameters_need_no_note(model, columns):
    assert len(FitProblem(model=model, data=DATA, columns=columns).notes()) == 1


def test_a_notebook_s_output_does_not_quote_an_unused_header():
    problem = {"kind": "fit", "model": "weight = a*age + heigth", "data": DATA}
    result = thalweg.run({"problem": problem}, methods="gauss_newton", max_steps=0)
    assert "Did you mean" in repr(result)
    assert "height" not in repr(result)
