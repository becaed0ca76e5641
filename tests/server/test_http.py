import json
import re

import pytest

import thalweg
from thalweg.core import limits
from thalweg.runs.result import to_json


def test_health(http):
    response = http.get("health")
    assert (response.status_code, response.json().keys()) == (200, {"status", "sockets", "requests", "jobs"})


def test_the_result_has_one_run_a_method_in_columns(http, scene):
    result = http.post("api/run", json=scene | {"stop": {"max_steps": 1}}).json()
    descent, newton = result["runs"]
    assert result["variables"] == ["x", "y"]
    assert result["notes"] == thalweg.run(scene).notes != []
    assert descent["method"] == {"method": "gd", "rate": 0.001}
    assert descent["points"] == [[-1.2, 1], pytest.approx([-0.9844, 1.088])]
    assert descent["values"] == pytest.approx([24.2, 5.3529], abs=1e-4)
    assert descent["gradient_norms"] == pytest.approx([232.87, 49.03], abs=1e-2)
    assert descent["cost"] == {"values": [0, 0], "gradients": [0, 1], "hessians": [0, 0], "products": [0, 0]}
    assert descent["verdict"]["kind"] == "limit"
    assert "1 step" in descent["verdict"]["message"]
    assert newton["cost"]["hessians"] == [0, 1]


def test_a_long_result_comes_in_pieces_that_join_into_the_same_json(http, longest):
    scene = longest | {"methods": [longest["methods"][0], "newton"], "stop": {"max_steps": 6000}}
    response = http.post("api/run", json=scene)
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert response.content == to_json(thalweg.run(scene))
    short = http.post("api/run", json=scene | {"methods": []})
    assert (short.json()["runs"], short.headers["Content-Length"]) == ([], str(len(short.content)))


def test_a_rate_that_was_chosen_is_reported(http, scene):
    (chosen,) = http.post("api/run", json=scene | {"methods": ["gd"]}).json()["runs"]
    assert chosen["method"]["rate"] > 0
    assert http.post("api/run", json=scene | {"methods": [chosen["method"]]}).json()["runs"] == [chosen]


def test_a_number_that_is_not_finite_is_null(http):
    (run,) = http.post("api/run", json={"problem": "log(x)+y", "start": [-1, 0], "methods": ["gd"]}).json()["runs"]
    assert (run["values"], run["verdict"]["kind"]) == ([None], "undefined")


@pytest.mark.parametrize(
    ("change", "status", "field", "position", "words"),
    [
        ({"problem": {"formula": "x^2 + y)"}}, 422, "problem.formula", 7, ")"),
        ({"problem": {"kind": "formla"}}, 422, "problem.kind", None, "“formula”"),
        ({"methods": ["cg", {"method": "gd", "rat": 1}]}, 422, "methods.1.rat", None, "“rate”"),
        ({"methods": [{"method": "hybrid", "then": "adm"}]}, 422, "methods.0.then.method", None, "“adam”"),
        ({"methods": [{"method": "gd", "rate": "NaN"}]}, 422, "methods.0.rate", None, "finite"),
        ({"start": [1]}, 422, "start", None, "x, y"),
        ({"stop": {"max_steps": limits.STEPS + 1}}, 422, "stop.max_steps", None, str(limits.STEPS)),
        ({"view": {"window": [0, 1, 0, 1, 2]}}, 422, "view.window", None, "4"),
        ({"v": 3}, 422, "v", None, "1 to 2"),
        ({"methods": ["gd"] * (limits.METHODS + 1)}, 413, "methods", None, str(limits.METHODS)),
    ],
)
def test_a_refusal_names_the_cause(http, scene, change, status, field, position, words):
    response = http.post("api/run", json=scene | change)
    error = response.json()["error"]
    assert (response.status_code, error["field"], error["position"]) == (status, field, position)
    assert words in error["message"]


BODIES = {
    "empty": b"",
    "cut short": b'{"problem": ',
    "not an object": b"[]",
    "not UTF-8": b"\xff\xfe",
    "NaN": b'{"problem": "x", "start": [NaN], "methods": []}',
    "infinite": b'{"problem": "x", "start": [1e999], "methods": []}',
    "a long name": b'{"%s": 1}' % (b"a" * 1_000_000),
    "a nested name": b'{"problem": {"kind": %s%s}}' % (b"[" * 1000, b"]" * 1000),
    "nested methods": b'{"problem": "x", "methods": [%s"gd"%s]}' % (b'{"method":"hybrid","then":' * 900, b"}" * 900),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_body_that_is_no_scene_gets_a_short_refusal(http, name):
    response = http.post("api/run", content=BODIES[name])
    assert response.status_code in (413, 422)
    assert 0 < len(response.json()["error"]["message"]) < 300


@pytest.mark.parametrize("path", ["api/run", "api/ask"])
def test_a_body_past_the_limit_gets_413(http, path):
    response = http.post(path, content=b" " * (limits.MESSAGE_BYTES + 1))
    assert response.status_code == 413
    assert f"{limits.MESSAGE_BYTES:,}" in response.json()["error"]["message"]


def test_ask_answers_a_socket_message_a_line_a_reply(http, scene):
    def ask(scene):
        lines = http.post("api/ask", json={"type": "run", "id": 3, "scene": scene}).content.splitlines()
        return [json.loads(line) for line in lines]

    *steps, last = ask(scene)
    assert (last["type"], last["id"]) == ("done", 3)
    points = [point for reply in steps if reply["run"] == 0 for point in reply["points"]]
    assert points == http.post("api/run", json=scene).json()["runs"][0]["points"]
    (refusal,) = ask(scene | {"start": [1]})
    assert (refusal["type"], refusal["id"], refusal["error"]["field"]) == ("error", 3, "start")


def test_every_reference_in_the_openapi_document_resolves(http):
    response = http.get("openapi.json")
    names = {f"#/components/schemas/{name}" for name in response.json()["components"]["schemas"]}
    references = set(re.findall(r'"\$ref":\s*"([^"]*)"', response.text))
    assert {"#/components/schemas/Scene", "#/components/schemas/SceneResult"} <= references <= names


def test_the_example_in_the_openapi_document_runs(http):
    body = http.get("openapi.json").json()["paths"]["/api/run"]["post"]["requestBody"]
    assert http.post("api/run", json=body["content"]["application/json"]["example"]).status_code == 200
