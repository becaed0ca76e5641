import json
import sys
from hashlib import sha256

import httpx
import pytest
from websockets.sync.client import connect

from thalweg.core.errors import InputError
from thalweg.dispatch.requests import read_request
from thalweg.protocol import kept_tables
from thalweg.protocol.kept_tables import KEPT_BYTES, LOST, TableCache
from thalweg.protocol.request import replies


def long_table(slope):
    return "x,y\n" + "".join(f"{x},{slope * x}\n" for x in range(4000))


def scene(data):
    return {"problem": {"kind": "fit", "model": "y = a*x", "data": data}, "methods": []}


def by_hash(text):
    return {"table": sha256(text.encode()).hexdigest()}


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setattr(kept_tables, "cache", TableCache(KEPT_BYTES))


def test_the_table_unused_for_longest_makes_room():
    first, second, third = (letter * 1000 for letter in "abc")
    cache = TableCache(2 * sys.getsizeof(first))
    names = [cache.keep(first), cache.keep(second)]
    cache.text_of(names[0])
    cache.keep(third)
    assert cache.text_of(names[0]) == first
    with pytest.raises(InputError) as lost:
        cache.text_of(names[1])
    assert lost.value.field == LOST


def test_both_tables_of_a_request_can_go_by_name():
    old, new = long_table(2), long_table(3)
    for text in (old, new):
        replies(read_request({"type": "keep", "text": text}))
    request = read_request({"type": "adapt", "scene": scene(by_hash(old)), "problem": scene(by_hash(new))["problem"]})
    assert (request.scene.problem.data, request.problem.data) == (old, new)


def test_a_table_inside_a_request_is_kept_too():
    text = long_table(2)
    read_request({"type": "cloud", "scene": scene(text)})
    assert read_request({"type": "cloud", "scene": scene(by_hash(text))}).scene.problem.data == text


@pytest.mark.parametrize("data", [{"table": 7}, {}, ["table"]])
def test_a_malformed_name_is_a_fault_in_the_data(data):
    with pytest.raises(InputError) as fault:
        read_request({"type": "cloud", "scene": scene(data)})
    assert fault.value.field.endswith("problem.data")


@pytest.mark.parametrize(("route", "slope"), [("socket", 11), ("http", 12)])
def test_a_real_server_misses_a_table_until_it_is_sent(server, route, slope):
    def first_reply(message):
        if route == "http":
            return json.loads(httpx.post(f"{server.url}api/ask", json=message).text.splitlines()[0])
        with connect(server.socket_url) as socket:
            socket.send(json.dumps(message))
            return json.loads(socket.recv(30))

    text = long_table(slope)
    named = {"type": "cloud", "scene": scene(by_hash(text))}
    assert first_reply(named)["error"]["field"] == LOST
    assert first_reply({"type": "keep", "text": text})["name"] == by_hash(text)["table"]
    assert first_reply(named)["points"][-1] == [3999, slope * 3999]
