import json
import sys
import time
from contextlib import ExitStack
from socket import create_connection
from threading import Thread

import httpx
import psutil
import pytest
from websockets.sync.client import connect

from serving import Server
from thalweg.core import limits
from thalweg.server.launch import Running
from thalweg.server.scheduler import SMALL_SIZE

PATIENCE = 60
MEMORY_CAP = 2**30


@pytest.fixture(scope="session")
def http(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def scene():
    return {
        "problem": {"kind": "formula", "formula": "(a-x)^2 + b(y-x^2)^2", "parameters": {"a": 1, "b": 100}},
        "start": [-1.2, 1],
        "methods": [{"method": "gd", "rate": 0.001}, {"method": "newton"}],
    }


@pytest.fixture
def longest(scene):
    """A scene whose answer is far more than any buffer holds."""
    return scene | {"methods": [{"method": "gd", "rate": 1e-5}] * limits.METHODS, "stop": {"max_steps": limits.STEPS}}


@pytest.fixture
def long_but_small(longest):
    """A scene that takes a second or so, and little memory."""
    return longest | {"stop": {"max_steps": SMALL_SIZE // limits.METHODS}}


class Caller:
    """What the tests of faults do to a server of their own."""

    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)

    def connect(self, **options):
        return connect(f"ws{self.url[4:]}ws", max_size=None, proxy=None, close_timeout=0, **options)

    def send(self, socket, scene):
        socket.send(json.dumps({"type": "run", "id": 1, "scene": scene}))

    def ending(self, socket):
        """The error that ends the answer, or None."""
        while (reply := json.loads(socket.recv(PATIENCE)))["type"] not in ("done", "error"):
            pass
        return reply.get("error")

    def run(self, socket, scene):
        self.send(socket, scene)
        return self.ending(socket)

    def post_unread(self, path, message, missing=0):
        """A connection that has sent a request, less its last `missing` bytes, and reads nothing by itself."""
        address, body = httpx.URL(self.url), json.dumps(message)
        connection = create_connection((address.host, address.port), PATIENCE)
        head = f"POST /{path} HTTP/1.1\r\nHost: {address.host}\r\nContent-Length: {len(body) + missing}\r\n\r\n"
        connection.sendall((head + body).encode())
        return connection

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (outcome := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return outcome

    def until_load(self, **load):
        self.until(lambda: load.items() <= self.http.get("health").json().items())


@pytest.fixture
def limited(monkeypatch, caplog):
    """Starts uvicorn in this process, with some limits lowered."""
    with ExitStack() as stack:

        def start(workers=0, **lowered):
            for name, value in lowered.items():
                monkeypatch.setattr(limits, name, value)
            running = Running("127.0.0.1", 0, False, "", workers)
            Thread(target=running.run, daemon=True).start()
            stack.callback(running.stop)
            caller = Caller(running.address)
            stack.enter_context(caller.http)
            return caller

        yield start
    assert [record for record in caplog.get_records("call") if record.exc_info] == []


class Watched(Server):
    """The real command, with its log in a file."""

    def __init__(self, log):
        super().__init__()
        self.log = log

    def __enter__(self):
        with self.log.open("w") as log:
            self.start(log)
        self.caller = Caller(self.url)
        self.family = psutil.Process(self.process.pid)
        self.caller.until_load(jobs=0)
        return self

    def __exit__(self, *_):
        self.caller.http.close()
        self.stop()


@pytest.fixture(scope="session")
def watched(tmp_path_factory):
    return lambda: Watched(tmp_path_factory.mktemp("server") / "log")


@pytest.fixture(scope="session")
def capped_server(watched):
    with watched() as server:
        if sys.platform == "linux":
            for process in (server.family, *server.family.children()):
                process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        yield server


@pytest.fixture
def capped(capped_server):
    """A server with little memory. Anything in its log fails the test."""
    known = len(capped_server.log.read_text())
    yield capped_server.caller
    assert capped_server.log.read_text()[known:] == ""
