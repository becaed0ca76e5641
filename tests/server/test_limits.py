"""Past a limit the refusal names it."""

import json
import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus

from thalweg.core import limits
from thalweg.server.memory import size_of


def family(name="rosenbrock", dimension=10, methods=("gd",), steps=1, **settings):
    problem = {"kind": "family", "name": name, "dimension": dimension, **settings}
    return {"problem": problem, "methods": list(methods), "stop": {"max_steps": steps}}


def formula(text="x^2+y^2", methods=("gd",), steps=1):
    return {"problem": text, "start": [1, 1], "methods": list(methods), "stop": {"max_steps": steps}}


def fit(data, model="y = a*x + b"):
    return {"problem": {"kind": "fit", "model": model, "data": data}, "start": [1, 1], "methods": []}


def hybrids(depth):
    return {"method": "hybrid", "then": hybrids(depth - 1)} if depth else "gd"


PAST = {
    "FORMULA_CHARACTERS": lambda n: formula("y" + "+x" * (n // 2)),
    "FORMULA_NESTING": lambda n: formula("(" * (n + 1) + "x+y" + ")" * (n + 1)),
    "METHODS": lambda n: formula(methods=["gd"] * (n + 1)),
    "METHOD_NESTING": lambda n: formula(methods=[hybrids(n + 1)]),
    "STEPS": lambda n: formula(steps=n + 1),
    "INNER_STEPS": lambda n: formula(methods=[{"method": "newton_cg", "inner_steps": n + 1}]),
    "ROWS": lambda n: fit("x,y\n" + "1,2\n" * (n + 1)),
    "COLUMNS": lambda n: fit(("1," * n + "1\n") * 3),
    "PARAMETERS": lambda n: fit("x,y\n1,2\n3,4", "y = " + "+".join(f"a{k}*x" for k in range(n + 1))),
    "DIMENSIONS": lambda n: family(dimension=n + 1),
    "MATRIX_DIMENSIONS": lambda n: family(dimension=n + 1, methods=["newton"]),
    "FAMILY_ENTRIES": lambda n: family("logistic", 1000, samples=n // 1000 + 1),
    "SCENE_SIZE": lambda _: family(dimension=limits.DIMENSIONS, methods=["gd"] * limits.METHODS),
}


@pytest.mark.parametrize("name", PAST)
def test_a_scene_past_a_limit_is_refused(capped, name):
    limit = getattr(limits, name)
    response = capped.http.post("api/run", json=PAST[name](limit))
    assert response.status_code in (413, 422)
    assert re.search(rf"\b{limit}\b", response.json()["error"]["message"].replace(",", ""))


MESSAGES = {
    "MESSAGE_ITEMS": lambda n: formula() | {"start": ["a"] * n},
    "MESSAGE_PARTS": lambda n: formula() | {"start": [[]] * n},
    "ID_CHARACTERS": lambda n: formula() | {"id": "a" * (n + 1)},
}


@pytest.mark.parametrize("name", MESSAGES)
def test_a_message_past_a_limit_is_refused(capped, scene, name):
    limit = getattr(limits, name)
    response = capped.http.post("api/run", json=MESSAGES[name](limit))
    assert (response.status_code, f" {limit:,} " in response.text) == (413, True)
    with capped.connect() as socket:
        socket.send(response.request.content.decode())
        assert capped.ending(socket) == response.json()["error"]
        assert capped.run(socket, scene) is None


def test_punctuation_in_a_text_is_not_counted(capped):
    text = '\\",[{:' * limits.MESSAGE_ITEMS + "\\"
    message = {"language": text, "type": "keep", "text": text}
    assert json.loads(capped.http.post("api/ask", json=message).text.splitlines()[0])["type"] == "kept"
    assert capped.http.post("api/ask", json=message | {"id": [0] * limits.MESSAGE_ITEMS}).status_code == 413


def test_the_longest_start_fits_in_a_message(capped):
    given = family(dimension=limits.DIMENSIONS, steps=0) | {"start": [0.5] * limits.DIMENSIONS}
    assert capped.http.post("api/run", json=given).json()["runs"][0]["final"] == given["start"]


def test_sockets_and_requests_are_capped_and_a_place_is_freed(limited, scene):
    caller = limited(SOCKETS=2)
    with ExitStack() as held:
        for _ in range(2):
            held.enter_context(caller.connect())
            held.enter_context(caller.post_unread("api/run", scene, missing=1))
        caller.until_load(sockets=2, requests=2)
        with pytest.raises(InvalidStatus) as refused:
            caller.connect()
        assert refused.value.response.status_code == 503
        for path in ("api/run", "api/ask"):
            response = caller.http.post(path, json=scene)
            assert (response.status_code, response.content) == (503, refused.value.response.body)
        assert "2 sockets" in response.json()["error"]["message"]
    caller.until_load(sockets=0, requests=0)
    with caller.connect() as socket:
        assert caller.run(socket, scene) is None


def test_the_rate_of_messages_is_capped_even_for_bad_ones(limited):
    with limited(MESSAGES_PER_SECOND=3).connect() as socket:
        for _ in range(200):
            socket.send("{}")
        messages = [json.loads(socket.recv(60))["error"]["message"] for _ in range(200)]
    assert "missing" in messages[0]
    assert any("3 messages a second" in message for message in messages)


def test_a_full_queue_says_when_to_try_again(limited, scene):
    response = limited(WAITING_REQUESTS=0).http.post("api/run", json=scene)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert "0 requests can wait" in response.json()["error"]["message"]


def test_light_work_is_refused_once_its_queue_is_behind(limited, scene, long_but_small):
    caller = limited(WAITING_SECONDS=0.001)
    with ExitStack() as stack:
        sockets = [stack.enter_context(caller.connect(max_queue=None)) for _ in range(8)]

        def refused():
            for socket in sockets:
                caller.send(socket, long_but_small)
            return caller.http.post("api/run", json=scene).status_code == 503

        caller.until(refused)
    caller.until_load(jobs=0)
    # The last turn of a cancelled job may still be ending.
    caller.until(lambda: caller.http.post("api/run", json=scene).status_code == 200)


def test_heavy_work_cannot_take_the_room_of_light(limited, scene, longest):
    caller = limited(SERVER_SIZE=1_500_000)
    with caller.connect(max_queue=1) as first, caller.connect() as second:
        caller.send(first, longest)
        caller.until_load(jobs=1)
        assert "1,500,000 rows" in caller.run(second, longest)["message"]
        assert caller.run(second, scene) is None


def test_a_run_ends_when_its_time_is_up(limited, longest):
    (run, *_) = limited(RUN_SECONDS=0.005).http.post("api/run", json=longest).json()["runs"]
    assert (run["verdict"]["kind"], len(run["values"]) < limits.STEPS) == ("limit", True)


def test_a_body_that_never_ends_is_refused(limited, scene):
    caller = limited(READING_SECONDS=0.2)
    with caller.post_unread("api/run", scene, missing=1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 503"


def test_what_a_method_remembers_counts_as_memory():
    forgetful, mindful = (family(dimension=100_000, methods=[{"method": "lbfgs", "memory": n}]) for n in (1, 100))
    assert size_of(mindful) > 3 * size_of(forgetful)


def test_the_table_in_the_docs_has_every_limit():
    page = (Path(__file__).parents[2] / "docs/deployment.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", page, re.MULTILINE)
    stated = {name: int(value.replace(",", "")) for name, value in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
