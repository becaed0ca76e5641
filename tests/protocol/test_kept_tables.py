import json
import sys
from hashlib import sha256

import httpx
import pytest
from websockets.sync.client import connect

from thalweg.core.errors import InputError
from thalweg.dispatch.requests import read_request
from thalweg.protocol import kept_tables
from thalweg.protocol.kept_tables import KEPT_BYTES, LOST, TableCache, with_tables
from thalweg.protocol.request import replies


def long_table(slope):
    return "x,y\n" + "".join(f"{x},{slope * x}\n" for x in range(4000))


def scene(data):
    return {"problem": {"kind": "fit", "model": "y = a*x", "data": data}, "methods": []}


def by_hash(text):
    return {"table": sha256(text.encode()).hexdigest()}


def read(message):
    return read_request(with_tables(message, "ann"))


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setattr(kept_tables, "cache", TableCache(KEPT_BYTES))


def test_the_table_unused_for_longest_makes_room():
    first, second, third = (letter * 1000 for letter in "abc")
    cache = TableCache(2 * sys.getsizeof(first))
    names = [cache.keep(first, "ann"), cache.keep(second, "ann")]
    cache.text_of(names[0], "ann")
    cache.keep(third, "ann")
    assert cache.text_of(names[0], "ann") == first
    with pytest.raises(InputError) as lost:
        cache.text_of(names[1], "ann")
    assert lost.value.field == LOST


def test_a_table_that_many_send_is_held_once():
    text = "a" * 1000
    cache, owners = TableCache(sys.getsizeof(text)), ["ann", "bo", None]
    names = [cache.keep(text, owner) for owner in owners]
    assert list(map(cache.text_of, names, owners)) == [text] * 3


def test_both_tables_of_a_request_can_go_by_name():
    old, new = long_table(2), long_table(3)
    for text in (old, new):
        replies(read_request({"type": "keep", "text": text, "owner": "ann"}))
    request = read({"type": "adapt", "scene": scene(by_hash(old)), "problem": scene(by_hash(new))["problem"]})
    assert (request.scene.problem.data, request.problem.data) == (old, new)


def test_a_table_inside_a_request_is_kept_too():
    text = long_table(2)
    read({"type": "cloud", "scene": scene(text)})
    assert read({"type": "cloud", "scene": scene(by_hash(text))}).scene.problem.data == text


@pytest.mark.parametrize("data", [{"table": 7}, {}, ["table"]])
def test_a_malformed_name_is_a_fault_in_the_data(data):
    with pytest.raises(InputError) as fault:
        read({"type": "cloud", "scene": scene(data)})
    assert fault.value.field.endswith("problem.data")


def over_http(server, message):
    return json.loads(httpx.post(f"{server.url}api/ask", json=message, timeout=60).text.splitlines()[0])


def over_socket(socket, message):
    socket.send(json.dumps(message))
    first = last = json.loads(socket.recv(60))
    while last["type"] not in ("done", "error"):
        last = json.loads(socket.recv(60))
    return first


def test_a_table_goes_only_to_the_socket_that_sent_it(server):
    text = long_table(11)
    named = {"type": "cloud", "scene": scene(by_hash(text))}
    with connect(server.socket_url) as sender, connect(server.socket_url) as other:
        assert over_socket(sender, named)["error"]["field"] == LOST
        assert over_socket(sender, {"type": "keep", "text": text})["name"] == by_hash(text)["table"]
        assert over_socket(sender, named)["points"][-1] == [3999, 11 * 3999]
        assert over_socket(other, named)["error"]["field"] == LOST
        assert over_http(server, named)["error"]["field"] == LOST


def test_an_owner_has_its_table_on_any_route(server):
    text = long_table(12)
    named = {"type": "cloud", "scene": scene(by_hash(text))}
    over_http(server, {"type": "keep", "text": text, "owner": "ann"})
    with connect(server.socket_url) as socket:
        assert over_socket(socket, named | {"owner": "ann"})["points"][-1] == [3999, 12 * 3999]
        assert over_socket(socket, named | {"owner": "bo"})["error"]["field"] == LOST


def test_with_no_owner_the_name_is_a_secret(server):
    text = long_table(13)
    name = over_http(server, {"type": "keep", "text": text})["name"]
    assert over_http(server, {"type": "cloud", "scene": scene({"table": name})})["points"][-1] == [3999, 13 * 3999]
    assert over_http(server, {"type": "cloud", "scene": scene(by_hash(text))})["error"]["field"] == LOST
