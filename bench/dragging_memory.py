"""Whether a long drag grows the memory of the page or the server. $DRAG_SECONDS sets how long, by default 120."""

import os
from collections.abc import Iterator
from time import perf_counter

import psutil

from bench.parts.servers import thalweg_server
from bench.parts.stage import chromium
from bench.parts.table import Row
from bench.parts.watching import FOUR_METHODS, redraws_per_second, settled, visit


def measure(seed: int) -> Iterator[Row]:
    seconds = float(os.environ.get("DRAG_SECONDS", 120))
    with thalweg_server() as (port, server), chromium() as browser:
        page = settled(visit(browser, port, f"{FOUR_METHODS}&panels=map,stretched&run=2&step={1 + seed % 3}"))
        inspector = page.context.new_cdp_session(page)

        def drag(duration: float) -> tuple[float, float]:
            """Megabytes in the page's heap and in the server, after dragging for this long."""
            deadline = perf_counter() + duration
            while perf_counter() < deadline:
                # Ten whole turns, so that the start is back where it was.
                redraws_per_second(page, moves=1571)
            settled(page)
            inspector.send("HeapProfiler.collectGarbage")
            return inspector.send("Runtime.getHeapUsage")["usedSize"] / 1e6, psutil.Process(
                server
            ).memory_info().rss / 1e6

        before, began = drag(20), perf_counter()
        after = drag(seconds)
        note = f"page {before[0]:.1f} → {after[0]:.1f} MB, server {before[1]:.0f} → {after[1]:.0f} MB"
        yield Row("A long drag, after a short one", perf_counter() - began, note=note)
