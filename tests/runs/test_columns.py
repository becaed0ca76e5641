import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.exports.result_text import csv_parts


def last_cells(result, count):
    return [line.split(",")[-count:] for line in "".join(csv_parts(result)).splitlines()]


def test_a_row_has_the_numbers_of_the_step_that_led_to_it():
    methods = ["cg", "trust_region:radius=0.5", "hybrid:first=gd,first.rate=0.01,then=newton,then.safeguard=damping"]
    cg, region, hybrid = (run.columns for run in thalweg.run("x^2+10y^2", (10, 1), methods).runs)
    assert_allclose([cg["alpha"][:3], cg["beta"][:3]], [[np.nan, 1 / 11, 0.275], [np.nan, np.nan, 81 / 121]])
    assert_allclose([region["radius"][:3], region["rho"][:3]], [[np.nan, 0.5, 1], [np.nan, 1, 1]])
    assert_allclose(hybrid["alpha"][:5], [np.nan, 0.01, 0.01, 0.01, np.nan])
    assert_allclose(hybrid["damping"][3:6], [np.nan, 0.02, 0.02 / 1.5])


def test_the_csv_has_each_runs_own_columns_under_names_that_stay_apart():
    result = thalweg.run("alpha^2", (1,), ["gd:rate=0.25", "trust_region"], max_steps=1)
    assert last_cells(result, 3) == [
        ["method_alpha", "radius", "rho"],
        *(["", "", ""], ["0.25", "", ""]),
        *(["", "", ""], ["", "1.0", "1.0"]),
    ]


@pytest.mark.usefixtures("own_code")
def test_a_users_method_may_give_any_name_and_reuse_its_dict():
    class Halving(thalweg.Method):
        def steps(self, f, p):
            columns = {}
            while True:
                p = p / 2
                columns["=size"] = p
                yield thalweg.Step(p, columns=columns)

    result = thalweg.run("x^2", (1,), [Halving()], max_steps=2)
    assert last_cells(result, 1) == [["method_=size"], [""], ["0.5"], ["0.25"]]
