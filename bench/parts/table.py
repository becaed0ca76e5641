"""The table that the benchmark prints."""

import os
import platform
from dataclasses import dataclass
from pathlib import Path

HEADER = "| What | Ours | Peer | Peer's | Ratio | Target | Note |\n| --- | --- | --- | --- | --- | --- | --- |"


@dataclass(frozen=True)
class Row:
    """Times are in seconds. `target` is how many times faster than the peer we mean to be."""

    what: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    note: str = ""

    def markdown(self) -> str:
        theirs = ratio = target = ""
        if self.theirs is not None:
            theirs, ratio = duration(self.theirs), f"{self.theirs / self.ours:.2f}×"
            if self.target is not None:
                target = f"{self.target:g}×, {'met' if self.theirs >= self.target * self.ours else 'missed'}"
        return f"| {' | '.join([self.what, duration(self.ours), self.peer, theirs, ratio, target, self.note])} |"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(names, platform.processor() or platform.machine())
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}."
