"""Every lesson, from the click that opens it or turns its page to the end of the frame that shows the new paths."""

from collections.abc import Iterator
from statistics import median

import numpy as np
from playwright.sync_api import Browser, Page

from bench.page import CAMPUS_ROUND_TRIP
from bench.parts.servers import thalweg_server
from bench.parts.stage import chromium, delayed
from bench.parts.table import Row, duration
from bench.parts.watching import settled, visit
from thalweg.course.files import lesson_files

# For what follows the paths, such as the landscape and the axes, to be out of the next click's way.
PAUSE_MS = 350
CLICK_TO_PATHS = """(button) => new Promise((done) => {
  const began = performance.now();
  seen.shown.length = 0;
  button.click();
  const look = () => (seen.shown.length ? done((seen.shown[0][1] - began) / 1e3) : setTimeout(look, 20));
  look();
})"""


def click_to_paths(page: Page, selector: str, index: int = 0) -> float:
    button = page.locator(selector).nth(index)
    button.wait_for()
    page.wait_for_timeout(PAUSE_MS)
    return float(button.evaluate(CLICK_TO_PATHS))


def summary(what: str, times: dict[str, float]) -> Row:
    worst = max(times, key=times.__getitem__)
    note = f"median of {len(times)}; the worst is `{worst}`, {duration(times[worst])}"
    return Row(what, median(times.values()), note=note)


def go_through(browser: Browser, port: int, seed: int, distance: str) -> Iterator[Row]:
    names = list(lesson_files())
    page = settled(visit(browser, port))
    openings, turns = {}, {}
    for index in np.random.default_rng(seed).permutation(len(names)).tolist():
        page.locator(".course-button").click()
        openings[names[index]] = click_to_paths(page, "dialog.contents li button", index)
        # Most lessons open on a question, which has no runs until it is answered.
        turns[names[index]] = click_to_paths(page, "#lesson .next")
    page.context.close()
    yield summary(f"Opening a lesson{distance}", openings)
    yield summary(f"Turning to its second page{distance}", turns)


def measure(seed: int) -> Iterator[Row]:
    # Each pass has a server of its own, which has seen none of the lessons.
    with chromium() as browser:
        with thalweg_server() as (port, _):
            yield from go_through(browser, port, seed, "")
        with thalweg_server() as (port, _), delayed(port, CAMPUS_ROUND_TRIP) as far:
            yield from go_through(browser, far, seed, ", 50 ms away")
