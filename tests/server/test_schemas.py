"""Whatever the schemas allow is answered or refused, and never fails. The examples are seeded."""

import json
import os
from functools import cache

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema

from thalweg.dispatch.requests import REQUESTS
from thalweg.methods.base.method import known_methods
from thalweg.problems.kinds import KINDS
from thalweg.scene.view import View

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "10"))
# A shrink would repeat requests for minutes, and the examples are small as they are.
brief = settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))

# Random text is never a formula or a table, and large sizes have tests of their own.
NARROWED = {
    "formula": {"enum": ["x^2+y^2", "a*x*y", "log(x)+sqrt(y)", "|x|+|y|", "exp(x^2)/y", "x+y", "0*x*y", "x^3"]},
    "model": {"enum": ["y = a*x + b", "y = a*exp(b*x)", "y = a + b*x + c*x^2", "y = a"]},
    "data": {"enum": ["x,y\n0,1\n1,0\n2,1", "1,1", "x,y\n1e308,-1e308\n0,0", "x,y\n1,2\n1,2"]},
    "parameters": {"type": "object", "properties": {"a": {"type": "number"}}, "additionalProperties": False},
    "dimension": {"enum": [2, 3, 11]},
    "samples": {"enum": [1, 20]},
    "inner_steps": {"enum": [None, 1, 50]},
    "first": {"enum": ["newton", "nelder_mead", "adam"]},
    "then": {"enum": ["gd", "cg", "hybrid"]},
}
NUMBERS = st.floats(-3, 3) | st.floats(allow_nan=False, allow_infinity=False)


@cache
def objects(model, *without):
    schema = model.model_json_schema()
    fields = {name: NARROWED.get(name, each) for name, each in schema["properties"].items() if name not in without}
    required = {*schema.get("required", ()), "type", "kind", "method"}
    named = json.dumps(fields)
    shared = {"$defs": {name: each for name, each in schema.get("$defs", {}).items() if f'/{name}"' in named}}
    drawn = {name: from_schema(each | shared) for name, each in fields.items()}
    return st.fixed_dictionaries(
        {name: each for name, each in drawn.items() if name in required},
        optional={name: each for name, each in drawn.items() if name not in required},
    )


def few(strategy, *kept):
    """With one optional field at most, since many at once are nearly always refused."""

    def thinned(whole, chosen):
        optional = [name for name in whole if name not in kept]
        return {name: whole[name] for name in whole if name in kept or name == optional[chosen % len(optional)]}

    return st.builds(thinned, strategy, st.integers(0, 30))


def problems(*kinds):
    needed = ("kind", "formula", "model", "data", "name", "dimension")
    return st.one_of([few(objects(KINDS[kind]), *needed) for kind in kinds or KINDS])


@st.composite
def scenes(draw, *kinds):
    problem = draw(problems(*kinds))
    size = {"x^3": 1, "y = a": 1, "y = a + b*x + c*x^2": 3}.get(problem.get("formula") or problem.get("model"), 2)
    methods = st.one_of([few(objects(method), "method") for method in known_methods().values()])
    return {
        "problem": problem,
        "start": draw(st.tuples(*[NUMBERS] * problem.get("dimension", size))),
        "methods": draw(st.lists(methods, max_size=3)),
        "stop": {"max_steps": draw(st.sampled_from([5, 0, 1, 30]))},
        "view": draw(few(objects(View))),
    }


@st.composite
def messages(draw, name):
    fields = REQUESTS[name].model_fields
    message = draw(objects(REQUESTS[name], "scene", "problem", "cancelled"))
    if "scene" in fields:
        message["scene"] = draw(scenes("fit") if name in ("cloud", "curves", "batch") else scenes())
    if "problem" in fields:
        kind = getattr(fields["problem"].annotation, "model_fields", {}).get("kind")
        message["problem"] = draw(problems(kind.default) if kind else problems())
    if message.get("window") and draw(st.integers(0, 3)):
        message["window"] = [*sorted(draw(st.tuples(NUMBERS, NUMBERS))), -1, 1]
    return message


def test_scenes_over_http_are_run_or_refused(capped):
    statuses = set()

    @settings(brief, max_examples=10 * EXAMPLES)
    @given(scene=scenes())
    def ask(scene):
        response = capped.http.post("api/run", json=scene)
        statuses.add(response.status_code)
        assert response.status_code in (200, 413, 422)
        assert "Thalweg failed" not in response.text

    ask()
    assert {200, 422} <= statuses


@pytest.mark.parametrize("name", REQUESTS)
@brief
@given(data=st.data())
def test_a_request_on_the_socket(capped, name, data):
    with capped.connect() as socket:
        socket.send(json.dumps(data.draw(messages(name))))
        # An experiment would go on for a minute.
        for _ in range(4):
            reply = json.loads(socket.recv(60))
            if reply["type"] in ("done", "error"):
                break
    assert reply["type"] != "error" or "Thalweg failed" not in reply["error"]["message"]
