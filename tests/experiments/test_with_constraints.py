"""Charts, experiments, challenges and tables on a problem whose unconstrained minimum is infeasible."""

import csv
from base64 import b64decode

import numpy as np
import pytest

import thalweg
from thalweg.course.marking import mark
from thalweg.experiments.basins import BasinsRequest
from thalweg.experiments.trials import to_arrival
from thalweg.exports.result_text import as_text, csv_parts
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import replies
from thalweg.protocol.slices import finished
from thalweg.runs.driver import drive
from thalweg.scene.link import read_link
from viewing import detail_of

# The minimum is f = 1 at (1, 0), with λ = 2.
LINK = "formula=(x-2)^2+y^2&constraints=x<=1&start=0,1"


@pytest.mark.parametrize("methods", ["m=gd", "m=penalty&m=newton", "m=barrier&max_steps=2", "m=penalty&max_steps=2"])
def test_convergence_measures_from_the_constrained_minimum(methods):
    comparison = list(replies(RunRequest(scene=read_link(f"{LINK}&{methods}"), compare=True)))[-1].comparison
    assert comparison.lowest == pytest.approx(1, rel=1e-14)
    np.testing.assert_allclose(comparison.minima[0], [1, 0], atol=1e-14)


def test_convergence_finds_a_minimum_on_a_kink_that_no_run_reaches():
    scene = read_link("formula=(x-1)^2+2(y-0.1)^2&regulariser=l1:1&start=-1,1&m=subgradient")
    assert list(replies(RunRequest(scene=scene, compare=True)))[-1].comparison.lowest == pytest.approx(0.77, rel=1e-14)


def test_a_sweep_counts_arrival_by_the_distance_to_the_constrained_minimum():
    # Row k of the penalty method is 2/(2 + 10ᵏ⁻¹) from the minimum, and the start about 1.
    scene = read_link(f"{LINK}&m=penalty&m=newton")
    penalty, newton = (finished(to_arrival(scene.objective, drive(scene, index))) for index in (0, 1))
    assert (penalty.ending, penalty.steps, newton.ending) == ("arrived", 6, "infeasible")


@pytest.mark.parametrize(("method", "end"), [("sqp", ("minimum", [1, 0])), ("newton", ("infeasible", None))])
def test_basins_run_starts_on_both_sides_of_the_edge(method, end):
    request = BasinsRequest(scene=read_link(f"{LINK}&m={method}"), window=(-1, 3, -1, 1), across=2, up=2, halvings=0)
    basins = list(replies(request))[-2]
    (only,) = basins.ends
    assert (only.ending, only.place) == (end[0], end[1] and pytest.approx(end[1], abs=1e-6))
    assert set(b64decode(basins.end)) == {1}
    assert np.nanmin(basins.edges[:, 0]) == np.nanmax(basins.edges[:, 0]) == 1


def test_the_slice_shades_what_is_infeasible():
    chart = detail_of({"formula": "(x-2)^2+y^2", "constraints": "x<=1"}, [0, 1], "newton", panels=["slice"]).slice
    assert chart.outside == [pytest.approx((0.5, chart.window[1]), abs=0.01)]


def test_a_challenge_is_not_met_outside_the_set_or_without_its_constraint():
    challenge = f"{LINK}&m=sqp&budget=100&locked=problem&tolerance=0.01"
    assert mark(challenge, challenge).met == "yes"
    assert mark(challenge, challenge.replace("sqp", "newton")).met == "no"
    assert mark(challenge, challenge.replace("&constraints=x<=1", "")).changed == ("problem",)


def test_tables_give_the_violation_and_the_multipliers():
    result = thalweg.run(read_link(f"{LINK}&m=penalty"))
    rows = list(csv.DictReader("".join(csv_parts(result)).splitlines()))
    assert [float(row["violation"]) for row in rows[:3]] == pytest.approx([0, 2 / 3, 1 / 6])
    assert (rows[0]["multiplier_1"], float(rows[-1]["multiplier_1"])) == ("", pytest.approx(2))
    assert as_text(result).endswith("multipliers: 2\n")
