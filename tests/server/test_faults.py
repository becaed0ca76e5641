"""Clients, workers and the server itself end at bad moments."""

import gc
import json
import signal
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from socket import create_connection

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from thalweg.core import limits

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def workers_of(parent, before=()):
    living = [each for each in parent.children() if each not in before and not gone(each)]
    # multiprocessing has a small process of its own too.
    return [each for each in living if "--multiprocessing-fork" in each.cmdline()]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("path", ["api/run", "api/ask"])
def test_a_request_whose_client_vanishes_is_dropped(capped, longest, path):
    with capped.post_unread(path, longest if path == "api/run" else {"type": "run", "scene": longest}):
        capped.until_load(requests=1, jobs=1)
    capped.until_load(requests=0, jobs=0)


def test_sockets_that_vanish_free_their_work_and_their_turns(capped, scene, longest, long_but_small):
    for _ in range(3):
        with ExitStack() as stack:
            sockets = [stack.enter_context(capped.connect()) for _ in range(6)]
            for socket, each in zip(sockets, [long_but_small, longest] * 3, strict=True):
                capped.send(socket, each)
            sockets[0].recv(60)
            for socket in sockets:
                socket.close_socket()
    capped.until_load(sockets=0, jobs=0)
    with capped.connect() as socket:
        assert capped.run(socket, scene) is None
        assert capped.run(socket, longest | {"methods": ["newton"] * 2}) is None


@pytest.mark.parametrize("field", ["start", "unknown"])
def test_a_refused_message_is_freed_without_the_garbage_collector(limited, scene, field):
    caller, length = limited(), 1_000_000
    refused = scene | {field: "a" * length}
    with caller.connect() as socket, ExitStack() as stack:
        gc.disable()
        stack.callback(gc.enable)
        tracemalloc.start()
        stack.callback(tracemalloc.stop)
        for _ in range(20):
            assert caller.run(socket, refused)
            with caller.post_unread("api/run", refused) as connection:
                assert connection.recv(12) == b"HTTP/1.1 422"
        # The last request may still be in hand.
        caller.until_load(requests=0, jobs=0)
        assert tracemalloc.get_traced_memory()[0] < 10 * length


def test_clients_that_stop_reading_are_dropped(limited, longest):
    caller = limited(READING_SECONDS=0.3)
    with caller.connect(max_queue=1) as socket:
        caller.send(socket, longest)
        socket.recv(60)
        caller.until_load(sockets=0, jobs=0)
        with pytest.raises(ConnectionClosed):
            caller.ending(socket)
    with caller.post_unread("api/ask", {"type": "run", "scene": longest}) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        caller.until_load(requests=0, jobs=0)


def test_a_long_result_that_is_left_unread_is_dropped(limited, long_but_small):
    caller = limited(READING_SECONDS=0.3)
    problem = {"kind": "family", "name": "rosenbrock", "dimension": 10}
    with caller.post_unread("api/run", long_but_small | {"problem": problem, "start": None}) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        caller.until_load(requests=0, jobs=0)
        assert not connection.makefile("rb").read().endswith(b"\r\n0\r\n\r\n")


@posix
def test_a_stall_is_not_taken_for_load(capped, capped_server, scene, long_but_small):
    with ExitStack() as stack:
        late, *early = (stack.enter_context(capped.connect(max_queue=None)) for _ in range(7))
        for socket in early:
            capped.send(socket, long_but_small)
        early[-1].recv(60)
        capped_server.family.suspend()
        try:
            capped.send(late, scene)
            time.sleep(1.6 * limits.WAITING_SECONDS)
        finally:
            capped_server.family.resume()
        assert capped.ending(late) is None


@posix
def test_a_worker_that_dies_or_hangs_is_replaced(limited, scene, longest, monkeypatch):
    before = psutil.Process().children()
    caller = limited(workers=1)
    caller.until_load(jobs=0)
    with caller.connect() as socket:
        caller.send(socket, longest)
        socket.recv(60)
        first = workers_of(psutil.Process(), before)
        for worker in first:
            worker.kill()
        error = caller.ending(socket)
        assert (error["field"], "Try again" in error["message"]) == ("server", True)
    with caller.connect() as socket:
        caller.until(lambda: caller.run(socket, scene) is None)
        second = workers_of(psutil.Process(), before)
        for worker in second:
            worker.suspend()
        with monkeypatch.context() as hurried:
            hurried.setattr("thalweg.core.limits.STEP_SECONDS", 0.2)
            caller.send(socket, scene)
            assert "0.2 seconds" in caller.ending(socket)["message"]
        assert all(map(gone, first)) and any(map(gone, second))


@pytest.mark.parametrize("earlier", [b"", b"GET /health HTTP/1.1\r\nHost: here\r\n\r\n"], ids=["first", "second"])
@pytest.mark.parametrize("sent", [b"", b"POST /api/run HTTP/1.1\r\nHo"], ids=["early", "halfway"])
def test_a_client_that_pauses_in_its_headers_is_dropped(limited, earlier, sent):
    address = httpx.URL(limited(READING_SECONDS=0.2).url)
    with create_connection((address.host, address.port), 20) as connection, suppress(ConnectionResetError):
        if earlier:
            connection.sendall(earlier)
            assert connection.recv(12) == b"HTTP/1.1 200"
        connection.sendall(sent or earlier[:3])
        # If the connection stays open, this raises TimeoutError.
        assert b"HTTP/1.1" not in connection.makefile("rb").read()


def test_a_quiet_socket_is_not_taken_for_such_a_client(limited, scene):
    caller = limited(READING_SECONDS=0.3)
    with caller.connect() as socket:
        time.sleep(0.5)
        assert caller.run(socket, scene) is None


@posix
def test_sigterm_refuses_what_is_under_way_and_ends_cleanly(watched, longest):
    with watched() as server, server.caller.connect(max_queue=None) as socket, ThreadPoolExecutor() as pool:
        response = pool.submit(server.caller.http.post, "api/run", json=longest)
        server.caller.send(socket, longest)
        socket.recv(60)
        server.caller.until_load(jobs=2)
        workers = workers_of(server.family)
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert (response.result().status_code, response.result().headers["Retry-After"]) == (503, "1")
        assert workers and all(map(gone, workers))
        assert server.log.read_text() == ""


@posix
def test_sigkill_leaves_no_orphan(watched, longest):
    with watched() as server, server.caller.connect() as socket:
        server.caller.send(socket, longest)
        assert json.loads(socket.recv(60))["type"] == "steps"
        workers = workers_of(server.family)
        server.process.send_signal(signal.SIGKILL)
        server.caller.until(lambda: workers and all(map(gone, workers)))
        assert server.log.read_text() == ""
