import mpmath
import numpy as np
import pytest
from scipy.optimize import brentq

from methods.support import HIMMELBLAU, ROSENBROCK, problem, random_quadratic
from thalweg.core.errors import Stuck
from thalweg.numerics.line import Constants, Line
from thalweg.numerics.line_search import guess_from, search

KINDS = ["exact", "wolfe", "backtracking"]
BUMPY = [
    "x^2+y^2-10cos(2pi*x)-10cos(2pi*y)",
    "sin(3x)*cos(2y)+0.1(x^2+y^2)",
    "x^2+y^2+sin(5x)+sin(4y)",
    "-20exp(-0.2sqrt((x^2+y^2)/2))-exp((cos(2pi*x)+cos(2pi*y))/2)",
    HIMMELBLAU,
    ROSENBROCK[0],
]


def downhill(formula, start):
    f, p = problem(formula, start)
    return Line(f, p, -f.gradient(p))


def random_lines(formula, count):
    f, _ = problem(formula, (1, 1))
    rng = np.random.default_rng(0)
    for _ in range(count):
        p, d = rng.uniform(-4, 4, 2), rng.normal(size=2)
        yield Line(f, p, -np.sign(d @ f.gradient(p)) * d / np.linalg.norm(d))


def first_minimum(line):
    grid = np.linspace(0, 40, 20001)
    turn = np.flatnonzero(np.diff(line.f.values(line.p + grid[:, None] * line.d)) > 0)[0]
    bracket = grid[max(turn - 1, 0)], grid[turn + 1]
    return brentq(lambda t: line.f.gradient(line.p + t * line.d) @ line.d, *bracket, xtol=1e-15)


@pytest.mark.parametrize("formula", BUMPY)
def test_the_exact_search_stops_at_the_first_minimum(formula):
    for line in random_lines(formula, 100):
        assert search("exact", line, guess_from(line, None)).t == pytest.approx(first_minimum(line), rel=0, abs=1e-12)


def test_the_exact_search_is_right_to_the_last_digits():
    line = downhill("exp(x)+x^2", (2,))
    with mpmath.workdps(40):
        root = float(-mpmath.lambertw(mpmath.mpf(1) / 2))
    assert search("exact", line).point[0] == pytest.approx(root, rel=0, abs=2e-15)


@pytest.mark.parametrize("formula", ["exp(x)-x-1", "0.3(sqrt(1+x^2)-1)", "20-20exp(-sqrt(x^2+1e-40))"])
@pytest.mark.parametrize("start", [1e-4, 1e-6, 1e-8, -3e-9])
def test_the_exact_search_is_not_misled_by_cancellation(formula, start):
    line = downhill(formula, (start,))
    assert abs(search("exact", line, guess_from(line, None)).point[0]) < 1e-12
    assert len(line.trials) < 150


def test_the_exact_search_does_not_climb_a_step():
    assert search("exact", downhill("x^2-5floor(x)", (1.5,))).point[0] == pytest.approx(1)


@pytest.mark.parametrize("kind", ["exact", "wolfe"])
@pytest.mark.parametrize("start", -np.geomspace(1e-30, 1e-3, 10))
def test_a_search_does_not_cross_a_pole(kind, start):
    line = downhill("1/x", (start,))
    with np.errstate(all="ignore"):
        assert search(kind, line, guess_from(line, None)).value < line.start.value


def test_on_a_quadratic_the_exact_search_matches_the_formula():
    for seed in range(20):
        f, p = random_quadratic(5, seed)
        g = f.gradient(p)
        assert search("exact", Line(f, p, -g)).t == pytest.approx(g @ g / (g @ f.A @ g), rel=1e-13)


@pytest.mark.parametrize("formula", BUMPY)
@pytest.mark.parametrize("flatness", [0.1, 0.9])
@pytest.mark.parametrize("guess", [1e-6, 1, 1e6])
def test_the_strong_wolfe_conditions_hold(formula, flatness, guess):
    for line in random_lines(formula, 20):
        found = search("wolfe", line, guess, Constants(c2=flatness))
        assert line.f.value(found.point) <= line.start.value + 1e-4 * found.t * line.start.slope
        assert abs(line.f.gradient(found.point) @ line.d) <= -flatness * line.start.slope


def test_backtracking_takes_the_first_halving_that_falls_enough():
    line = downhill(*ROSENBROCK)
    found = search("backtracking", line)
    enough = [value <= line.start.value + 1e-4 * t * line.start.slope for t, value in line.trials]
    assert [t for t, _ in line.trials] == [2.0**-i for i in range(11)]
    assert enough == [False] * 10 + [True] and found.t == 2**-10


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "case", [("20x-log(x)", (0.5,)), ("exp(3x)+exp(-x)", (9,)), ("exp(x^2)", (20,)), ("abs(x-1)", (3.3,))], ids=str
)
def test_a_search_backs_off_from_gaps_overflows_and_kinks(kind, case):
    with np.errstate(all="ignore"):
        line = downhill(*case)
        assert search(kind, line).value < line.start.value


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_still_steers_where_rounding_hides_the_values(kind):
    assert abs(search(kind, downhill("1e9+x^2", (1e-5,)), constants=Constants(c2=0.1)).point[0]) < 1e-6


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("d", [1.0, 0.0, np.nan])
def test_a_search_is_stuck_on_a_line_that_does_not_descend(kind, d):
    line = Line(*problem("x^2", (1,)), np.array([d]))
    with pytest.raises(Stuck):
        search(kind, line, guess_from(line, None))
