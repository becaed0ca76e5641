"""From a click or a dropped file to the first picture of a panel."""

from collections.abc import Iterator
from statistics import median

import numpy as np
from playwright.sync_api import Page

from bench.parts.servers import thalweg_server
from bench.parts.stage import chromium
from bench.parts.table import Row, duration
from bench.parts.watching import settled, visit

HIMMELBLAU = "formula=(x^2+y-11)^2+(x+y^2-7)^2&start=1,3&window=-5,5,-5,5"
FIT = "kind=fit&model=y={model}&data=x,y%0A0,2%0A1,1%0A2,0.7&m=gd"
# For each scene, the panels to open on it, each with the reply that it draws from.
PANELS = {
    f"{HIMMELBLAU}&m=newton": {"basins": "progress", "convergence": "done", "surface": "surface"},
    f"{HIMMELBLAU}&m=gd:rate=0.01": {"sweep": "progress"},
    f"{HIMMELBLAU}&m=hessian_free&step=1": dict.fromkeys(("stretched", "inspector", "slice", "product"), "detail"),
    "kind=family&name=soft_valley&dimension=1000&m=hessian_free": {"spectrum": "eigenvalues", "scaling": "progress"},
    FIT.format(model="a*exp(b*x)"): {"data": "curves"},
}
DROPS = 2
PAUSE_MS = 500
# Does something, and waits for the end of the frame after the first reply of a type.
UNTIL = """([act, argument, type]) => new Promise((done) => {
  const began = performance.now(), parse = JSON.parse;
  JSON.parse = (text) => {
    const reply = parse(text);
    if (reply.type !== type) return reply;
    JSON.parse = parse;
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1e3)));
    return reply;
  };
  if (act === "click") return document.querySelector(argument).click();
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([argument], "table.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
})"""


def opening(page: Page, panel: str, reply: str) -> float:
    tab = f"[data-panel={panel}]"
    page.wait_for_timeout(PAUSE_MS)
    seconds = float(page.evaluate(UNTIL, ["click", tab, reply]))
    page.locator(tab).click()
    return seconds


def table(random: np.random.Generator, rows: int) -> str:
    x = random.uniform(0, 4, rows)
    y = 2 * np.exp(-x / 2) + random.normal(0, 0.05, rows)
    return "x,y\n" + "\n".join(f"{a:.4f},{b:.4f}" for a, b in zip(x, y, strict=True))


def measure(seed: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    with thalweg_server() as (port, _), chromium() as browser:
        for fragment, panels in PANELS.items():
            page = settled(visit(browser, port, fragment))
            for panel, reply in panels.items():
                first, again = (opening(page, panel, reply) for _ in range(2))
                yield Row(f"Click to the first picture of `{panel}`", first, note=f"{duration(again)} again")
            page.context.close()
        for model in ("a*x+b", "a*exp(b*x)"):
            for rows in (5_000, 50_000):
                times = []
                for _ in range(DROPS):
                    page = settled(visit(browser, port, FIT.format(model=model) + "&panels=map,data"))
                    times.append(page.evaluate(UNTIL, ["drop", table(random, rows), "landscape"]))
                    page.context.close()
                yield Row(f"Dropped table of {rows:,} rows to its landscape, `{model}`", median(times))
