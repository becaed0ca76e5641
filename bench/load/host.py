"""The server under test, in processes of its own."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

HOST = "127.0.0.1"


class Host:
    def __init__(self, pid: int, port: int) -> None:
        self.port = port
        self._server = psutil.Process(pid)

    def _processes(self) -> list[psutil.Process]:
        return [self._server, *self._server.children()]

    def megabytes(self) -> list[float]:
        """Resident memory: the server's, and then each worker's."""
        return [process.memory_info().rss / 1e6 for process in self._processes()]

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._processes())


@contextmanager
def hosting(port: int) -> Iterator[Host]:
    command = [sys.executable, "-m", "thalweg", "serve", "--no-open", "--host", HOST, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            if not (found := re.search(r":(\d+)/", process.stdout.readline())):
                raise SystemExit("The server did not start.")
            yield Host(process.pid, int(found[1]))
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
