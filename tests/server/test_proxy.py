"""deploy/nginx.conf with real nginx, before two servers."""

import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urljoin

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from thalweg.core import limits

NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
pytestmark = pytest.mark.needs(NGINX)


def configuration(port, replicas):
    """Only the addresses differ from the file that is shipped."""
    text = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
    text, upstreams = re.subn(
        r"server thalweg:8000(.*)", "".join(rf"server 127.0.0.1:{each.port}\1" for each in replicas), text
    )
    text, listeners = re.subn("listen 8080;", f"listen 127.0.0.1:{port};", text)
    assert (upstreams, listeners) == (1, 1)
    return text


@pytest.fixture
def deployed(watched, tmp_path):
    with ExitStack() as stack:
        replicas = [stack.enter_context(watched()) for _ in range(2)]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        # As root, nginx would hand its work to a user who cannot enter this folder.
        (tmp_path / "nginx.conf").write_text("user root;\n" + configuration(port, replicas))
        nginx = stack.enter_context(subprocess.Popen([NGINX, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"]))
        stack.callback(nginx.terminate)
        caller = type(replicas[0].caller)(f"http://127.0.0.1:{port}/thalweg/")
        stack.enter_context(caller.http)

        def answers():
            assert nginx.poll() is None
            with suppress(httpx.ConnectError):
                return caller.http.get("health").is_success

        caller.until(answers)
        yield caller, replicas


def test_the_proxy_serves_a_sub_path_and_outlives_a_replica(deployed, scene):
    caller, (doomed, survivor) = deployed
    assert caller.http.get(caller.url.rstrip("/")).headers["Location"] == "/thalweg/"
    for page in ("", "docs"):
        for address in re.findall(r'(?:href|src)="([^"]+)"', caller.http.get(page).text):
            assert caller.http.get(urljoin(caller.url, address)).status_code == 200, address
    assert caller.http.get(re.search(r"plotly-[\w.]+\.js", caller.http.get("").text)[0]).status_code == 200
    assert "Location" not in caller.http.get("docs/").headers
    too_large = caller.http.post("api/run", content=b" " * (limits.MESSAGE_BYTES + 1))
    assert f"{limits.MESSAGE_BYTES:,}" in too_large.json()["error"]["message"]

    expected, finished = survivor.caller.http.post("api/run", json=scene).json(), []

    def student(socket):
        """As the page does, it opens a new socket when it loses one."""
        losses = 0
        for _ in range(10):
            finished.append(caller.http.post("api/run", json=scene).json())
            if len(finished) >= 12:
                doomed.process.kill()
            try:
                assert caller.run(socket, scene) is None
            except ConnectionClosed:
                socket, losses = stack.enter_context(caller.connect()), losses + 1
                assert caller.run(socket, scene) is None
        return losses

    with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
        sockets = [stack.enter_context(caller.connect()) for _ in range(6)]
        on_doomed = doomed.caller.http.get("health").json()["sockets"]
        assert 0 < sum(pool.map(student, sockets)) == on_doomed < 6
    assert finished == [expected] * 60
    assert survivor.log.read_text() == ""
