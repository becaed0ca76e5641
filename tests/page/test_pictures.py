"""What is drawn stays true under fingers and keys, in links and replays, and on every screen."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from browsing import Tab
from thalweg.exports import landscapes, panels
from thalweg.exports.replay import replay_html
from thalweg.scene.link import read_link

PATIENCE = {"timeout": 30_000}
PHONE = {"size": (390, 844), "has_touch": True, "is_mobile": True}
# Whether the paths are mostly on the right half, and whether the surface is dark under them.
SURFACE = """(() => {
    const [below, above] = document.querySelectorAll(".surface .sheet");
    if (!below?.hasAttribute("width")) return {};
    const pixels = (sheet) => sheet.getContext("2d").getImageData(0, 0, sheet.width, sheet.height).data;
    const [surface, paths] = [pixels(below), pixels(above)];
    let [sum, count, light] = [0, 0, 0];
    for (let i = 0; i < paths.length; i += 4)
        if (paths[i + 3] === 255 && surface[i + 3] === 255)
            [sum, count, light] = [sum + ((i / 4) % above.width), count + 1, light + surface[i + 1]];
    return count ? { right: sum / count > above.width / 2, dark: light / count < 128 } : {};
})()"""


def swipe(page, locator, dx, dy):
    locator.scroll_into_view_if_needed()
    box, touch = locator.bounding_box(), page.page.context.new_cdp_session(page.page)
    for kind, share in [("touchStart", 0), ("touchMove", 0.3), ("touchMove", 0.6), ("touchMove", 1)]:
        finger = {"x": box["x"] + box["width"] / 2 + share * dx, "y": box["y"] + box["height"] / 2 + share * dy}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.fixture
def replayed(browser, tmp_path, monkeypatch):
    """Opens the replay of a link."""
    monkeypatch.setattr(landscapes, "GRID", 20)
    monkeypatch.setattr(panels, "SECONDS", 600)
    opened = Tab(browser.new_context(viewport={"width": 700, "height": 620}, offline=True))

    def replay(link):
        (path := tmp_path / "replay.html").write_text(replay_html(read_link(link)), encoding="utf-8")
        opened.page.goto(path.as_uri())
        # A replay unpacks its script after the page has loaded.
        opened.page.wait_for_selector(".panel", timeout=90_000)
        return opened

    yield replay
    opened.page.context.close()
    assert opened.errors == []


def until_drawn(page, right, dark=False):
    page.until(f"JSON.stringify({SURFACE}) === '{json.dumps({'right': right, 'dark': dark}, separators=',:')}'", 90)


def test_a_finger_turns_the_surface_with_its_paths_and_the_angle_is_kept(tab, replayed):
    page = tab("formula=x^2+10y^2&start=3,1&m=gd:rate=0.0001&panels=surface&window=-4,4,-2,2&camera=-60,44", **PHONE)
    page.until("state.runs[0].verdict")
    swipe(page, page["surface"].locator(".plot"), 150, 0)
    page.until("state.scene.view.camera?.join() === '-120,44' && location.hash.includes('camera=-120,44')", seconds=90)
    page["surface"].locator(".plot").press("ArrowUp")
    page.until("location.hash.includes('camera=-120,50')", seconds=90)
    link = page.read("location.hash")
    until_drawn(page, right=False)

    page.page.emulate_media(color_scheme="dark")
    until_drawn(page, right=False, dark=True)
    page.page.get_by_role("button", name="Reset the angle").tap(timeout=90_000)
    until_drawn(page, right=True, dark=True)
    assert page.read("state.scene.view.camera") is None
    page.page.close()

    page = replayed(link)
    until_drawn(page, right=False)
    page.drag(page["surface"].locator(".plot"), -50, 0, steps=2)
    page.until("state.scene.view.camera.join() === '-100,50'")


def test_a_replays_legend_counts_only_the_starts_in_view(replayed, monkeypatch):
    monkeypatch.setattr(panels, "BASIN_CELLS", {"across": 8, "up": 5, "halvings": 2})
    page = replayed("formula=(x^2-1)^2+y^2&start=1,1&window=-0.5,3,-2,2&m=trust_region&panels=basins&embed=true")
    entries = page["basins"].locator(".legend button")
    expect(entries.first).to_contain_text("A ", **PATIENCE)
    page.page.wait_for_selector(".basins .xtick", state="attached")
    left, right = page.read("document.querySelector('.basins .graph').layout.xaxis.range")
    share = int(entries.first.inner_text().split()[1].rstrip("%")) / 100
    assert share == pytest.approx(-left / (right - left), abs=0.03)


def test_typing_moves_the_map_to_the_paths_and_back_but_a_drag_does_not(tab):
    page = tab("kind=quadratic&A=3,2;2,6&b=2,-8&start=-2,-2&m=cg&window=-4,6,-6,4")
    on_map = """state.runs[0].points.every(([x, y]) =>
        (([left, right, bottom, top]) => left < x && x < right && bottom < y && y < top)(state.mapView.window))"""
    for label, far, near in [("b, row 1", "300", "2"), ("Start, y", "-90", "-2")]:
        box = page.page.get_by_label(label, exact=True)
        for text in (far, near):
            box.press("Control+a")
            box.press_sequentially(text)
            page.until(f"(state.scene.view.window.join() === '-4,6,-6,4') === {str(text == near).lower()} && {on_map}")
    page.drag(page["start"], -2000, 0, steps=2)
    page.settle()
    assert page.read("state.scene.view.window") == [-4, 6, -6, 4]


def test_epsilon_can_be_dragged_after_the_last_row(tab):
    page = tab("formula=x^2+10y^2&start=3,1&m=hessian_free:epsilon=0.001&panels=map,product&step=500")
    expect(page["product"]).to_contain_text("At ε = 0.001", **PATIENCE)
    expect(page["product"]).to_contain_text("last step")
    page.drag(page["product"].locator(".plot").last, -40, 0)
    page.until(
        "state.scene.methods[0].epsilon < 1e-6 && state.detail.product.epsilon === state.scene.methods[0].epsilon"
    )
    expect(page["product"].get_by_role("slider")).to_be_enabled()


def test_one_variable_puts_the_stretched_panel_aside_and_the_sweep_marks_its_edge(tab):
    page = tab("formula=x^2+y^2&start=3,1&m=gd:rate=0.3&panels=sweep,stretched")
    page["formula"].press("Control+a")
    page["formula"].press_sequentially("x^2")
    expect(page["stretched"]).to_have_count(0, **PATIENCE)
    expect(page["sweep"]).to_contain_text("largest rate that converges: 0.999", **PATIENCE)
    page["formula"].press_sequentially("+3y^2")
    expect(page["stretched"]).to_be_visible(**PATIENCE)


def test_no_label_lies_under_the_maps_note(tab):
    fit = "kind=fit&model=y=a*x+b&data=x,y%0A0,1%0A1000,3%0A2000,4&window=0,0.002,-4,1.6&start=0.0019,1.4"
    page = tab(f"{fit}&m=newton&m=gd&m=cg", **PHONE)
    note = page["map"].locator(".plot-note")
    expect(note).to_have_text("Axes not to scale")
    page.settle()
    labels = page.read("""new Promise((resolve) => {
        const pen = [...document.querySelectorAll(".map .sheet")].at(-1).getContext("2d"), places = [];
        pen.fillText = (text, x, y) => places.push([x, y, pen.measureText(text).width / 2]);
        thalwegModules["js/state/store.js"].emit("resize");
        resolve(places);
    })""")
    left, top, width, height = note.evaluate(
        "(note) => [note.offsetLeft, note.offsetTop, note.offsetWidth, note.offsetHeight]"
    )
    x, y, half = np.transpose(labels)
    assert len(x) >= 3 and not ((x + half > left) & (x - half < left + width) & (y - 5 < top + height)).any()
