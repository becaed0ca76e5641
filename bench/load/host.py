"""The server under test, in processes of its own."""

import psutil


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
