"""Format 1, which every later release must open. Add to these samples, but never change one."""

import json

import pytest

import thalweg
from thalweg.problems.families.problem import SETTINGS
from thalweg.runs.driver import run_scene
from thalweg.runs.result import to_json
from thalweg.scene.link import read_link
from thalweg.scene.scene import read_scene

LINK = (
    "http://127.0.0.1:8000/#v=1&formula=(a-x)^2%20+%20b(y-x^2)^2&parameters=a:1,b:100&start=-1.2,1"
    "&m=gd:rate=0.001&m=newton&m=hybrid:then=adam,then.rate=0.1&seed=4&max_steps=50"
    "&panels=map,stretched&step=1&window=-2,2,-1,3&embed=true"
)
FILE = """{
  "v": 1,
  "problem": {"kind": "formula", "formula": "(a-x)^2 + b(y-x^2)^2", "parameters": {"a": 1, "b": 100}},
  "start": [-1.2, 1],
  "methods": [
    {"method": "gd", "rate": 0.001},
    {"method": "newton"},
    {"method": "hybrid", "then": {"method": "adam", "rate": 0.1}}
  ],
  "stop": {"max_steps": 50},
  "seed": 4,
  "view": {"panels": ["map", "stretched"], "step": 1, "window": [-2, 2, -1, 3], "embed": true}
}"""
FIT = "v=1&kind=fit&model=y=a*x&data=x,y%0A1,2%0A2,4"

# A link leaves out whatever is at its default, so a changed default would change old links.
NEWTON_CG = {"safeguard": "line_search", "inner_steps": None}
RATE = dict.fromkeys(["rate", "batch_size", "schedule", "period", "drop", "warmup"])
METHODS = {
    "gd": RATE,
    "steepest": {"line_search": "exact"},
    "cg": {"beta": "polak_ribiere", "line_search": "exact"},
    "newton": {"safeguard": "none"},
    "newton_cg": NEWTON_CG,
    "hessian_free": NEWTON_CG | {"product": "forward", "epsilon": None},
    "hybrid": {
        "first": {"method": "hessian_free", **NEWTON_CG},
        "then": {"method": "gd", **RATE},
        "switch_after": 3,
    },
    "momentum": RATE | {"momentum": 0.9},
    "nesterov": RATE | {"momentum": 0.9},
    "adagrad": RATE,
    "rmsprop": RATE | {"decay": 0.99},
    "adam": RATE | {"beta1": 0.9, "beta2": 0.999, "weight_decay": 0},
    "bfgs": {"line_search": "wolfe"},
    "lbfgs": {"line_search": "wolfe", "memory": 10},
    "trust_region": {"solver": "exact", "radius": 1},
    "coordinate": {},
    "nelder_mead": {"size": None},
    "gauss_newton": {"safeguard": "damping"},
}
REST = {
    "problem": {"loss": "squared", "threshold": 1, "columns": {}, "decimal": None},
    "stop": {"max_steps": 500},
    "seed": 0,
    "view": {
        "panels": ("map",),
        "layers": ("marks", "model"),
        "run": 0,
        "step": 0,
        "inner": 0,
        "window": None,
        "plane": (),
        "morph": 1,
        "measure": "gap",
        "against": "steps",
        "sweep": None,
        "question": "steps",
        "theme": "auto",
        "embed": False,
        "controls": ("player", "caption", "titles"),
        "autoplay": False,
        "language": "auto",
        "lesson": None,
        "beat": 0,
        "budget": None,
        "locked": (),
    },
}
FAMILIES = {
    "spectrum": {"condition": 100, "distinct": None, "spread": 0},
    "soft_valley": {"condition": 20},
    "logistic": {"samples": 200, "ridge": 0.01},
    "network": {"samples": 100, "noise": 0.1},
}


def part_of(actual, expected):
    """`actual` without the fields that later releases have added."""
    return {key: part_of(actual[key], expected[key]) for key in expected} if isinstance(expected, dict) else actual


def test_the_sample_link_and_file_open_as_the_same_scene():
    scene = read_link(LINK)
    assert scene.model_dump() == read_scene(json.loads(FILE)).model_dump()
    descent, newton, hybrid = run_scene(scene).runs
    assert (len(descent.points), descent.points[1].tolist()) == (51, pytest.approx([-0.9844, 1.088]))
    assert newton.points[-1] == pytest.approx([1, 1])
    assert hybrid.method.then.rate == 0.1


@pytest.mark.parametrize(
    ("link", "value"),
    [
        ("formula=a*x^2&start=3", 9),
        ("kind=quadratic&A=2,1;1,4&b=1,0&start=1,2", 10),
        ("kind=quadratic&condition=10&start=1,2", 20.5),
        ("kind=quadratic&condition=10&angle=90&start=1,2", 7),
        ("kind=family&name=rosenbrock&dimension=2&start=-1.2,1", 24.2),
        ("kind=fit&model=y=a*t&data=a,b%0A1,5%0A2,10&columns=t:1,y:b,a:&loss=absolute&start=1", 6),
    ],
)
def test_a_link_of_each_kind_means_the_same_function(link, value):
    assert run_scene(read_link(f"v=1&{link}&m=gd&max_steps=0")).runs[0].values.tolist() == [pytest.approx(value)]


@pytest.mark.parametrize("name", METHODS)
def test_the_defaults_of_a_method_stand(name):
    assert part_of(read_link(f"{FIT}&m={name}").methods[0].model_dump(), METHODS[name]) == METHODS[name]


def test_the_other_defaults_stand():
    assert part_of(read_link(FIT).model_dump(), REST) == REST
    assert part_of(SETTINGS, FAMILIES) == FAMILIES


def test_a_saved_scene_opens_again():
    scene = read_link(LINK)
    assert read_scene(json.loads(to_json(scene))).model_dump() == scene.model_dump()


def test_the_seed_fixes_everything_random():
    link = "kind=family&name=logistic&dimension=3&m=cg&max_steps=3&seed="
    first, again, other = (to_json(run_scene(read_link(link + seed))) for seed in "112")
    assert first == again != other


def test_a_parameter_named_deg_in_format_1_is_still_a_parameter():
    fit = {"kind": "fit", "model": "y = a*x^deg", "data": "x,y\n1,3\n2,12\n4,48"}
    result = thalweg.run({"v": 1, "problem": fit, "start": [1, 1], "methods": ["gauss_newton"]})
    assert dict(zip(result.variables, result.runs[0].final, strict=True)) == pytest.approx({"a": 3, "deg": 2})
