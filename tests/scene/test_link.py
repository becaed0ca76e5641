import re
from typing import get_args

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.methods.base.method import known_methods
from thalweg.problems.families.problem import SETTINGS
from thalweg.problems.kinds import KINDS
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import Stop, read_scene
from thalweg.scene.view import Layer, Panel, View

numbers = st.floats(allow_nan=False, allow_infinity=False)
modest = st.floats(-100, 100)
pairs = st.tuples(modest, modest)


def option(schema):
    """Values for one option, from its JSON schema, so that a new method is covered too."""
    if schema.get("format") == "points":
        return st.just("")  # What they may be depends on the problem. test_given.py puts them through links.
    if "anyOf" in schema:
        return st.one_of([option(each) for each in schema["anyOf"]])
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if schema.get("format") == "method":
        return st.sampled_from([name for name in known_methods() if name not in ("hybrid", "given")]).flatmap(
            method
        ) | st.just("hybrid")
    by_type = {"number": st.floats(1e-12, 0.99), "integer": st.integers(1, 9), "boolean": st.booleans()}
    return by_type.get(schema["type"], st.none())


OPTIONS = {name: kind.model_json_schema()["properties"] for name, kind in known_methods().items()}


def method(name):
    options = {key: option(schema) for key, schema in OPTIONS[name].items() if key != "method"}
    return st.fixed_dictionaries({"method": st.just(name)}, optional=options)


def fields(optional=None, **required):
    return st.fixed_dictionaries(required, optional=optional)


PROBLEMS = {
    "formula": fields(
        {"parameters": fields({"a": numbers, "θ": numbers})},
        formula=st.sampled_from(["a*x+θ*y", "(a - x)² + θ·|y|", "a = 2; aθ/x^y", "max(a*x,\nθ*y)"]),
    ),
    "quadratic": fields({"b": pairs}, A=st.tuples(pairs, pairs))
    | fields({"angle": modest}, condition=st.floats(1, 1e20)),
    "family": st.one_of(
        fields(dict.fromkeys(own, st.integers(2, 9)), name=st.just(name), dimension=st.just(2))
        for name, own in SETTINGS.items()
    ),
    "fit": fields(
        {
            "loss": st.sampled_from(["absolute", "huber"]),
            "threshold": st.floats(0.1, 9),
            "decimal": st.just("."),
            "columns": fields({"x": st.sampled_from([1, 3, "t & 5% #"]), "a": st.none()}),
        },
        model=st.just("y = a*x + b"),
        data=st.just("x,y,t & 5% #\r\n1,2,3\r\n2,3.5,4\r\n3,+7,8\r\n"),
    ),
}
views = fields(
    {
        "panels": st.lists(st.sampled_from(get_args(Panel)), min_size=1, max_size=3),
        "layers": st.lists(st.sampled_from(get_args(Layer)), max_size=3),
        "window": st.tuples(st.floats(-9, 0), st.floats(1, 9), st.floats(-9, 0), st.floats(1, 9)),
        "plane": st.lists(st.text(min_size=1), max_size=2),
        "sweep": st.text(),
        "step": st.integers(0, 999),
        "morph": st.floats(0, 1),
        "camera": st.tuples(st.floats(-360, 360), st.floats(-90, 90)),
        "embed": st.booleans(),
    }
)


def assert_survives(scene):
    link = write_link(scene)
    # Of what RFC 3986 allows, only what neither Markdown nor the end of a sentence has a use for.
    assert re.fullmatch(r"([a-zA-Z0-9&.+/=,:;-]|%[0-9A-F]{2}|(?<=[a-zA-Z0-9])_(?=[a-zA-Z0-9]))+", link)
    assert link[-1].isalnum() and ".." not in link
    shared = scene.model_copy(update={"problem": scene.problem.for_sharing()})
    assert read_link(f"http://host/#{link}").model_dump() == shared.model_dump()


@pytest.mark.parametrize("kind", PROBLEMS)
@settings(max_examples=30)
@given(data=st.data(), start=st.tuples(numbers, numbers), view=views, seed=st.integers(0, 2**53 - 1))
def test_any_problem_and_view_survive_a_link(kind, data, start, view, seed):
    problem = {"kind": kind, **data.draw(PROBLEMS[kind])}
    assert_survives(read_scene({"problem": problem, "start": start, "methods": ["cg"], "view": view, "seed": seed}))


@pytest.mark.parametrize("name", OPTIONS)
@settings(max_examples=12)
@given(data=st.data())
def test_any_method_survives_a_link(name, data):
    problem = {"kind": "fit", "model": "y = a*x + b", "data": "x,y\n1,2\n2,3"}
    try:
        scene = read_scene({"problem": problem, "methods": [data.draw(method(name))], "stop": {"max_steps": 0}})
    except InputError:
        reject()
    assert_survives(scene)


@pytest.mark.parametrize(
    "view", [{}, {"controls": []}, *({"sweep": end} for end in ["a.", "a)", "_a_", "~a~", "a...;"])]
)
@pytest.mark.parametrize("formula", ["a*x*((y-1))^2", "|x|+y^{2}", "[x+y]^2"])
def test_a_link_holds_nothing_at_which_an_autolinker_stops(formula, view):
    assert_survives(read_scene({"problem": formula, "start": [1, 2], "methods": ["hessian_free"], "view": view}))


@pytest.mark.parametrize("column", [2, "'2'", "None", "a:b"])
def test_a_column_number_and_a_header_stay_apart(column):
    data = f"y\t{'v' if column == 2 else column}\n1\t2\n2\t3"
    problem = {"kind": "fit", "model": "y = v*x", "data": data, "columns": {"x": column, "v": None}}
    scene = read_scene({"problem": problem, "methods": []})
    assert read_link(write_link(scene)).problem == scene.problem


@pytest.mark.parametrize("kind", KINDS)
def test_no_two_parts_of_a_link_share_a_name(kind):
    names = ["v", "m", "start", "seed", *KINDS[kind].model_fields, *Stop.model_fields, *View.model_fields]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    "link",
    [
        "formula=x^2+y^2&start=-1,2&m=hessian_free:inner_steps=2",
        "#m=Hessian-Free: inner_steps = 2,&&start=-1.0, 2,&formula=x^2+y^2&\n",
        "https://host/a/?b=c#v=2&kind=formula&formula=x%5E2%2By%5E2&start=-1,2e0&m=hessian_free%3Ainner_steps%3D2",
    ],
)
def test_a_link_may_be_edited_by_hand(link):
    assert write_link(read_link(link)) == "v=2&formula=x%5E2+y%5E2&start=-1,2&m=hessian_free:inner_steps=2"


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("http://host/", "no scene"),
        ("v=3&formula=x", "format 3"),
        ("v=1&start=1", "formula"),
        ("formula=x&start=1&setp=3", "“step”"),
        ("kind=famly&name=rosenbrock", "“family”"),
        ("formula=x&start=1&m=gd:rate", "name=value"),
        ("formula=x&start=1&window=1,0,0,1", "rising"),
        ("formula=a*x&start=1&parameters=a", "number"),
    ],
)
def test_a_wrong_link_names_the_cause(link, words):
    with pytest.raises(InputError, match=words):
        read_link(link)


def test_a_link_past_the_limit_is_refused():
    with pytest.raises(TooLargeError):
        read_link("x" * (limits.MESSAGE_BYTES + 1))


WHOLE = "v=1&formula=a*x^2+y^2&parameters=a:2&start=1,2&m=hybrid:then=adam,then.rate=0.1&window=0,1,0,1&embed=true"


@given(at=st.integers(0, len(WHOLE)), lost=st.integers(0, len(WHOLE)), noise=st.text("&=:,;.%#-1e9m\xff", max_size=3))
def test_a_damaged_link_opens_or_is_refused_in_words(at, lost, noise):
    try:
        scene = read_link(WHOLE[:at] + noise + WHOLE[at + lost :])
    except InputError as error:
        assert error.message
    else:
        assert_survives(scene)
