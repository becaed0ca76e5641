import numpy as np
import pytest

import thalweg
from thalweg.core.meter import Meter
from thalweg.core.wrapper import Wrapper
from thalweg.methods.base.method import known_methods
from thalweg.problems.classifier import ClassifierProblem
from thalweg.problems.formula import FormulaProblem
from thalweg.runs.driver import driver_for
from thalweg.verdicts.training import judge_for


def run(method, seed=0, max_steps=500, **settings):
    scene = {"problem": {"kind": "classifier", **settings}, "seed": seed}
    return thalweg.run(scene, methods=[method], max_steps=max_steps).runs[0]


@pytest.mark.parametrize(("precision", "width"), [("float32", 4), ("float32", 16), ("float64", 16)])
def test_a_loss_that_tends_to_0_ends_at_the_precision_of_the_network(precision, width):
    trained = run("hessian_free", dataset="circles", width=width, precision=precision)
    assert trained.verdict.message.startswith("Fitted the data in")
    assert trained.values[-1] < np.finfo(precision).eps * trained.values[0] < 1e3 * trained.values[-2]


@pytest.mark.parametrize("method", ["hessian_free", "adam", "lbfgs"])
def test_judging_a_large_network_takes_no_evaluations(method):
    f = ClassifierProblem(dataset="moons", noise=0.5, points=50, width=16).objective()
    solver, meter = known_methods()[method](), Meter(f)
    driver = driver_for(f, solver, f.start(), 100)
    driver._judge = judge_for(meter, solver, f.start())
    driver.finish()
    assert meter.counts() == (0, 0, 0, 0)


@pytest.mark.parametrize("seed", [0, 3])
def test_a_slope_is_not_called_flat_in_float32(seed):
    ended = run("lbfgs", seed, 200, dataset="moons", noise=0.3, width=4, depth=1)
    claims_level = ended.verdict.kind == "flat" or "plateau" in ended.verdict.message
    assert not claims_level or ended.gradient_norms[-1] < 1e-3


class Single(Wrapper):
    epsilon = 2.0**-23

    def value_and_gradient(self, p):
        value, g = self.objective.value_and_gradient(p.astype("f").astype(float))
        return float(np.float32(value)), g.astype("f").astype(float)

    def value(self, p):
        return self.value_and_gradient(p)[0]

    def gradient(self, p):
        return self.value_and_gradient(p)[1]


@pytest.mark.parametrize("method", ["newton", "bfgs", "hessian_free", "cg"])
def test_a_minimum_is_recognised_in_float32(method):
    f = Single(FormulaProblem(formula="(0.7 - x)^2 + 100(y - x^2)^2 + 3").objective())
    ended = driver_for(f, known_methods()[method](), np.array([-1.2, 1]), 500).finish()
    assert ended.verdict.kind == "minimum"
    assert ended.final == pytest.approx([0.7, 0.49], abs=2e-3)
