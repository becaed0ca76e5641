import pytest

import thalweg
from known_answers import RUNS, check_refusal, check_run


@pytest.mark.parametrize(("scene", "expect"), RUNS)
def test_a_case_has_its_known_answer(scene, expect):
    try:
        result = thalweg.run(scene)
    except thalweg.InputError as refusal:
        check_refusal(str(refusal), expect)
    else:
        check_run(*result.runs, result.variables, expect)
