"""Debian's Firefox and WebKitGTK, which Playwright cannot drive. Both take the commands of WebDriver."""

import base64
import io
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
from PIL import Image

PATIENCE = 60
KEYS = {"End": "\ue010"}
SCRIPT = """const done = arguments[0];
(async () => {{ const {{ state }} = window.thalwegModules?.["js/state/store.js"] ?? {{}}; return ({}); }})()
    .then((value) => done({{ value }}), (error) => done({{ thrown: String(error) }}));"""


def eventually(look, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"never came true: {what}"
        time.sleep(0.05)
    return found


@contextmanager
def running(command, folder):
    """With a home of its own. It ends together with every process that it starts."""
    home = {name: str(folder) for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TMPDIR")}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, env=os.environ | home, stdout=log, stderr=log, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


class Window:
    """`send` takes a command by both its names: Marionette's, and the path of WebDriver over HTTP."""

    def __init__(self, send):
        self.send = send
        send("SetTimeouts", "timeouts", script=1000 * PATIENCE)
        send("SetWindowRect", "window/rect", width=1200, height=800)

    def go(self, url):
        for each in ("about:blank", url):
            self.send("Navigate", "url", url=each)

    def enter_frame(self):
        self.send("SwitchToFrame", "frame", id=0)

    def read(self, expression):
        """A JavaScript expression's value, with the page's `state` in scope."""
        answer = self.send("ExecuteAsyncScript", "execute/async", script=SCRIPT.format(expression), args=[])
        assert "thrown" not in answer, answer["thrown"]
        return answer.get("value")

    def until(self, condition):
        return eventually(lambda: self.read(condition), condition)

    def box(self, selector):
        return self.until(f"document.querySelector({json.dumps(selector)})?.getBoundingClientRect().toJSON()")

    def click(self, selector):
        box = self.box(selector)
        move = {"type": "pointerMove", "x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def press(self, *keys):
        self._act("key", [{"type": way, "value": KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")])

    def _act(self, kind, actions):
        self.send("PerformActions", "actions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def screenshot(self):
        return picture(self.send("TakeScreenshot", "screenshot", full=False))


def picture(encoded):
    return Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")


@contextmanager
def firefox(folder):
    # With no DNS it reaches nothing but this machine.
    settings = {"marionette.port": 0, "network.dns.disabled": True, "dom.ipc.processPrelaunch.enabled": False}
    (folder / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    note = folder / "MarionetteActivePort"
    with running(["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder], folder):
        port = int(eventually(lambda: note.exists() and note.read_text(), "Firefox listens"))
        with socket.create_connection(("127.0.0.1", port), 2 * PATIENCE) as line, line.makefile("rb") as stream:

            def receive():
                return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":")))))

            def send(name, _path, **body):
                message = json.dumps([0, 0, f"WebDriver:{name}", body])
                line.sendall(f"{len(message)}:{message}".encode())
                *_, error, result = receive()
                assert not error, error
                return result and result.get("value")

            receive()
            send("NewSession", "")
            yield Window(send)


@contextmanager
def webkit(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["xvfb-run", "-a", "-s", "-screen 0 1280x900x24", "WebKitWebDriver", f"--port={port}"]
    with running(command, folder), httpx.Client(timeout=2 * PATIENCE, trust_env=False) as http:
        base = f"http://127.0.0.1:{port}/session"

        def start():
            with suppress(httpx.ConnectError):
                return http.post(base, json={"capabilities": {}}).json()["value"]["sessionId"]

        session = eventually(start, "WebKit's driver listens")

        def send(_name, path, **body):
            address = f"{base}/{session}/{path}"
            answer = http.get(address) if path == "screenshot" else http.post(address, json=body)
            assert answer.is_success, answer.text
            return answer.json()["value"]

        yield Window(send)
