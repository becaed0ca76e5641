"""The page in Firefox and in WebKit, the engine of Safari. Each is skipped where it is not installed."""

import json

import numpy as np
import pytest
from PIL import ImageFilter

import webdriver
from hosting import Site
from static_site import needs_site_extra
from thalweg.scene.link import read_link

VALLEY = "formula=x^2+10y^2-3x*y&start=-4,1.5&m=gd:rate=0.01"
PROGRAMS = {"firefox": ["firefox-esr"], "webkit": ["WebKitWebDriver", "xvfb-run"]}
SETTLED = "state?.runs[0]?.verdict && !state.busy && !!document.querySelector('.map .xtick')"
# A download would open a window of the browser's own.
KEEP_DOWNLOAD = """void (HTMLAnchorElement.prototype.click = () => {}, URL.createObjectURL = (blob) => {
    const reader = new FileReader();
    reader.onload = () => (document.body.dataset.saved = reader.result.split(",")[1]);
    reader.readAsDataURL(blob);
})"""


@pytest.fixture(scope="module", params=[pytest.param(b, marks=pytest.mark.needs(*PROGRAMS[b])) for b in PROGRAMS])
def window(request, tmp_path_factory):
    with getattr(webdriver, request.param)(tmp_path_factory.mktemp(request.param)) as opened:
        yield opened


def part(picture, box):
    return picture.crop([round(box[side]) for side in ("left", "top", "right", "bottom")])


def test_a_typed_formula_is_drawn_in_the_dark_and_shared(window, server):
    window.go(f"{server.url}#{VALLEY}&theme=dark")
    window.until(SETTLED)
    window.click("[data-testid=formula]")
    window.press("End", *"-x")
    window.until(f"state.scene.problem.formula.endsWith('-x') && {SETTLED}")
    colours = np.asarray(part(window.screenshot(), window.box(".map .plot")), int).reshape(-1, 3)
    assert 20 < np.median(colours) < 80
    assert (np.abs(colours - [0x5C, 0xB8, 0xFF]).max(axis=1) < 20).sum() > 100

    window.click("button[title=Share]")
    window.click(".share-serving input")
    window.press(*"10.0.0.7")
    window.until("!!document.querySelector('.share-qr img')")
    link = window.until("document.querySelector('[data-testid=shared]').value.match(/^http:..10.0.0.7:.*/)?.[0]")
    assert read_link(link).problem.formula == "x^2+10y^2-3x*y-x"


def test_a_sandboxed_embed_draws_and_steps(window, server):
    with Site(server.port) as site:
        site.body = (
            f'<iframe sandbox="allow-scripts" width=800 height=450 src="{server.url}#{VALLEY}&embed=true"></iframe>'
        )
        window.go(site.url)
        window.until("window.heard.some((message) => message.type === 'thalweg:ready')")
        window.enter_frame()
        window.until(SETTLED)
        window.until("[...document.fonts].some((face) => face.status === 'loaded')")
        window.click("[aria-label^='Step forward']")
        window.until("state.scene.view.step === 1")


@needs_site_extra
def test_a_site_computes_by_itself(window, static_site):
    window.go(f"{static_site.url}#{VALLEY}")
    # In two waits, as a busy machine is slow to start the engine.
    window.until("state?.scene.view")
    assert window.until("state.runs[0]?.points[1]") == pytest.approx([-3.875, 1.08])


def ink(picture):
    """Blurred, so that a letter may stand a pixel aside."""
    return 255 - np.asarray(picture.convert("L").filter(ImageFilter.GaussianBlur(3)), float)


def test_the_inspector_is_exported_as_it_is_on_screen(window, server):
    window.go(f"{server.url}#{VALLEY}&panels=inspector,map&step=60&theme=light")
    window.until(f"{SETTLED} && !!document.querySelector('.rule mtable') && document.fonts.status === 'loaded'")
    window.read(KEEP_DOWNLOAD)
    screen, panel = window.screenshot(), window.box(".panel.inspector")
    boxes = window.read(
        f"{json.dumps(['.known', '.rule'])}.map((s) => document.querySelector(s).getBoundingClientRect().toJSON())"
    )
    boxes.append(window.box(".iterates th:nth-child(2)") | {"left": panel["left"] + 4, "right": panel["right"] - 20})
    window.click("[data-testid=export]")
    window.click("[data-testid=export-png]")
    saved = webdriver.picture(window.until("document.body.dataset.saved"))
    exported = screen.copy()
    exported.paste(
        saved.resize([round(panel["width"]), round(panel["height"])]), (round(panel["x"]), round(panel["y"]))
    )
    for box in boxes:
        shown, drawn = (ink(part(each, box)).ravel() for each in (screen, exported))
        assert np.corrcoef(shown, drawn)[0, 1] > 0.9
