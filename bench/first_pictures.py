"""From a click or a dropped file to the first picture of something dear."""

from collections.abc import Iterator
from statistics import median

import numpy as np
from playwright.sync_api import Browser

from bench.parts.stage import chromium, thalweg_server
from bench.parts.table import Row
from bench.parts.watching import settled, visit

HIMMELBLAU = "formula=(x^2+y-11)^2+(x+y^2-7)^2&start=1,3&m=newton&window=-5,5,-5,5"
# Does something, and waits for a reply of a type to a request that follows it.
UNTIL = """([act, argument, type]) => new Promise((done) => {
  const began = performance.now(), parse = JSON.parse;
  JSON.parse = (text) => {
    const reply = parse(text);
    if (reply.type === type) requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1e3)));
    return reply;
  };
  if (act === "click") return document.querySelector(argument).click();
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([argument], "table.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
})"""


def wait(browser: Browser, port: int, fragment: str, *action: str) -> float:
    page = settled(visit(browser, port, fragment))
    seconds = float(page.evaluate(UNTIL, action))
    page.context.close()
    return seconds


def table(random: np.random.Generator, rows: int) -> str:
    x = random.uniform(0, 4, rows)
    y = 2 * np.exp(-x / 2) + random.normal(0, 0.05, rows)
    return "x,y\n" + "\n".join(f"{a:.4f},{b:.4f}" for a, b in zip(x, y, strict=True))


def measure(seed: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    with thalweg_server() as (port, _), chromium() as browser:
        for panel in ("basins", "sweep"):
            fragment = HIMMELBLAU if panel == "basins" else HIMMELBLAU.replace("newton", "gd:rate=0.01")
            times = [wait(browser, port, fragment, "click", f"[data-panel={panel}]", "progress") for _ in range(3)]
            yield Row(f"Click to the first picture of `{panel}`", median(times))
        for model in ("a*x+b", "a*exp(b*x)"):
            fragment = f"kind=fit&model=y={model}&data=x,y%0A0,2%0A1,1%0A2,0.7&m=gd&panels=map,data"
            for rows in (5_000, 50_000):
                times = [wait(browser, port, fragment, "drop", table(random, rows), "landscape") for _ in range(3)]
                yield Row(f"Dropped table of {rows:,} rows to its landscape, `{model}`", median(times))
