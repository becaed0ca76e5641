import html
import json
from base64 import b64encode
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browsing import Tab
from thalweg.cli import main
from thalweg.exports import details, landscapes
from thalweg.exports.replay import replay_html
from thalweg.scene.link import write_link
from thalweg.scene.scene import read_scene

SVG = "{http://www.w3.org/2000/svg}"
HEADER = "<b>a & b</b>"
BOWL = {"problem": "x^2 + 10y^2", "start": [3, 1], "methods": ["cg", {"method": "gd", "rate": 0.001}]}
FIT = {
    "problem": {"kind": "fit", "model": "y = a*x + b", "data": f"{HEADER},height\n0,1\n1,3\n2,4\n3,8"},
    "start": [0, 0],
    "methods": ["newton"],
    "view": {"panels": ["map", "data"]},
}
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
WATCH = """async (text) => {
    const video = document.body.appendChild(document.createElement("video"));
    const soon = (wait) => new Promise((resolve, reject) => (wait(resolve), setTimeout(reject, 60_000)));
    video.src = URL.createObjectURL(new Blob([Uint8Array.fromBase64(text)]));
    const pen = new OffscreenCanvas(120, 80).getContext("2d", { willReadFrequently: true });
    const picture = () => (pen.drawImage(video, 0, 0, 120, 80), [...pen.getImageData(0, 0, 120, 80).data]);
    const first = await soon((resolve) => video.requestVideoFrameCallback(() => resolve(picture())));
    await soon((onended) => Object.assign(video, { muted: true, playbackRate: 4, onended }).play());
    return [video.currentTime, first, picture()];
}"""
PATIENCE = {"timeout": 30_000}


@pytest.fixture
def offline(browser):
    opened = Tab(browser.new_context(viewport={"width": 1100, "height": 620}, offline=True))
    yield opened
    opened.page.context.close()
    assert opened.errors == []


def exporting(tab, scene):
    opened = tab(write_link(read_scene(scene)), size=(960, 540))
    opened.settle()
    opened.page.wait_for_selector(".map .xtick", state="attached")
    opened["export"].click()
    return opened


def saved(opened, kind, folder):
    with opened.page.expect_download(timeout=60_000) as download:
        opened[f"export-{kind}"].click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_replay_plays_from_a_file_and_says_what_it_lacks(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(details, "MOST_BYTES", 300_000)
    monkeypatch.setattr(landscapes, "GRID", 40)
    path = tmp_path / "replay.html"
    path.write_text(replay_html(read_scene(BOWL | {"view": {"panels": ["map", "slice"]}})), encoding="utf-8")
    page = offline.page
    page.goto(path.as_uri())
    page.wait_for_selector(".map .scatterlayer .trace", state="attached")
    assert offline.ink("map") > 500
    expect(offline["formula"]).to_be_disabled()
    expect(offline["start"]).to_be_disabled()
    expect(page.locator('[data-panel="surface"]')).to_be_hidden()

    offline["start"].hover(force=True)
    expect(page.locator(".map .hoverlayer")).to_contain_text("step 0", **PATIENCE)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".inner")).to_contain_text("inside: 1 of")
    page.get_by_label("Method to explain").select_option("1")
    for key in ("End", "ArrowLeft"):
        page.get_by_label("Step", exact=True).press(key)
    expect(page.locator(".summary")).to_contain_text("not recorded. The nearest that has them is step 500")
    expect(offline["slice"].locator(".plot-message")).to_be_hidden()
    assert offline.ink("slice") == 0

    page.get_by_label("Play (Space)").click()
    expect(page.locator(".transport")).to_contain_text("step 500 of 500", **PATIENCE)

    for _ in range(9):
        page.get_by_label("Zoom out").dispatch_event("click")
        page.evaluate("new Promise(requestAnimationFrame)")
    expect(offline["map"]).to_contain_text("not recorded this far out")
    page.get_by_label("Fit the paths").click()
    expect(offline["map"]).not_to_contain_text("not recorded")

    start = page.evaluate(
        "((s) => (s.edit({ start: [1, 2] }), s.state.scene.start))(thalwegModules['js/state/store.js'])"
    )
    assert start == [3, 1]


def test_an_exported_replay_of_a_fit_runs_in_a_sandboxed_frame(tab, offline, tmp_path):
    replay = saved(exporting(tab, FIT), "html", tmp_path).read_text(encoding="utf-8")
    host = tmp_path / "host.html"
    frame = f'<iframe sandbox="allow-scripts" width="1000" height="560" srcdoc="{html.escape(replay)}"></iframe>'
    host.write_text(f'<meta charset="utf-8">{frame}', encoding="utf-8")
    offline.page.goto(host.as_uri())
    inside = offline.page.frame_locator("iframe")
    expect(inside.locator(".data .axis-title.x")).to_have_text(HEADER, **PATIENCE)
    expect(inside.locator(".map .xtick").first).to_be_attached(**PATIENCE)
    inside.get_by_label("Step forward").click()
    expect(inside.locator(".data")).to_contain_text("a = 2.2, b = 0.7")


def test_a_replay_hears_the_step_that_a_deck_sends_as_it_loads(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(landscapes, "GRID", 40)
    assert main(["export", "#formula=x^2+4y^2&start=3,1&m=cg&embed=true", "-o", str(tmp_path / "slide.html")]) == 0
    tell = "this.contentWindow.postMessage({ type: 'slide:step', step: '1' }, '*')"
    (tmp_path / "host.html").write_text(f'<iframe src="slide.html" width="960" height="540" onload="{tell}"></iframe>')
    offline.page.goto((tmp_path / "host.html").as_uri())
    expect(offline.page.frame_locator("iframe").locator(".transport > .counter")).to_have_text(
        "step 1 of 2", **PATIENCE
    )


@pytest.mark.both_transports
def test_pictures_hold_what_is_on_screen(tab, tmp_path):
    opened = exporting(tab, FIT)
    opened.page.locator("dialog.export select").select_option("panels")
    svg = ElementTree.parse(saved(opened, "svg", tmp_path))
    texts = {"".join(each.itertext()) for each in svg.iter(f"{SVG}text")}
    ticks = opened.page.locator(".map .xtick").all_text_contents()
    assert {"Landscape and paths", "Newton", HEADER, *ticks} <= texts
    assert len(list(svg.iter(f"{SVG}image"))) == 1 and len(list(svg.iter(f"{SVG}path"))) > 20
    assert list(svg.iter(f"{SVG}foreignObject")) == []
    assert "base64," in svg.find(f"{SVG}style").text

    opened.page.locator("dialog.export select").select_option("map")
    picture = Image.open(saved(opened, "png", tmp_path)).convert("RGB")
    opened.page.keyboard.press("Escape")
    opened["map"].screenshot(path=tmp_path / "screen.png")
    screen = Image.open(tmp_path / "screen.png").convert("RGB")
    assert picture.width > 4 * screen.width
    small = [np.asarray(each.resize((60, 60), Image.Resampling.BOX), float)[8:-1, 1:-1] for each in (picture, screen)]
    assert np.abs(small[0] - small[1]).mean() < 3


def test_a_gif_shows_the_playback_and_leaves_the_player_where_it_was(tab, tmp_path):
    opened = exporting(tab, BOWL | {"methods": ["newton"], "view": {"layers": ["marks"]}})
    film = Image.open(saved(opened, "gif", tmp_path))
    first = np.asarray(film.convert("RGB"))
    film.seek(film.n_frames - 1)
    assert film.n_frames == 6
    assert 0 < (np.asarray(film.convert("RGB")) != first).any(axis=2).mean() < 0.6
    assert opened.read("[state.scene.view.step, state.phase, state.playing]") == [0, 0, False]


def test_a_video_shows_the_playback_at_its_own_pace(tab, offline, tmp_path):
    opened = exporting(tab, BOWL | {"methods": ["newton"]})
    path = saved(opened, opened.read("thalwegModules['js/exports/animation.js'].videoFormat()"), tmp_path)
    seconds, first, last = offline.page.evaluate(WATCH, b64encode(path.read_bytes()).decode())
    assert seconds > 2
    assert np.std(first) > 10 and 0 < np.mean(np.abs(np.subtract(first, last)) > 30) < 0.3


def test_a_replay_of_a_lesson_keeps_the_text_of_every_page_even_in_a_frame(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(details, "MOST_BYTES", 1)
    monkeypatch.setattr(landscapes, "GRID", 40)
    assert main(["export", "#lesson=hessian-free&beat=1", "-o", str(tmp_path / "lesson.html")]) == 0
    (tmp_path / "host.html").write_text('<iframe src="lesson.html" width="960" height="540"></iframe>')
    offline.page.goto((tmp_path / "host.html").as_uri())
    lesson = offline.page.frame_locator("iframe").get_by_test_id("lesson")
    lesson.get_by_role("button", name="Completely wrong").click()
    for words in ("Right:", "drowns in rounding", "Only the scene of page 2 was recorded"):
        expect(lesson).to_contain_text(words, **PATIENCE)
    lesson.get_by_label("Back (Page Up)").click()
    expect(lesson).not_to_contain_text("Only the scene", **PATIENCE)


@pytest.mark.both_transports
def test_a_saved_scene_opens_again_and_a_damaged_one_loses_nothing(tab, tmp_path):
    opened = exporting(tab, BOWL)
    assert saved(opened, "csv", tmp_path).read_text().startswith("run,method,step,x,y,")
    path = saved(opened, "json", tmp_path)
    scene, picker = json.loads(path.read_text()), opened.page.locator("dialog.export [type=file]")
    assert read_scene(scene).methods == read_scene(BOWL).methods

    for text, words in [
        (path.read_text()[:50], "damaged"),
        (json.dumps(scene | {"start": [1]}), "one number for each"),
    ]:
        picker.set_input_files({"name": "bad.json", "mimeType": "application/json", "buffer": text.encode()})
        expect(opened.page.locator("dialog.export footer")).to_contain_text(words)
        assert opened.read("state.scene") == scene

    path.write_text(json.dumps(scene | {"start": [-2, 0.5]}))
    picker.set_input_files(path)
    opened.until("state.runs[0].points[0][0] === -2")
    expect(opened.page.locator("dialog.export")).to_have_count(0)


def test_a_dropped_scene_file_opens_and_a_damaged_one_gets_a_message(tab):
    opened = tab()
    opened.page.evaluate(DROP, ["mine.JSON", json.dumps(BOWL | {"start": [-2, 0.5]})])
    opened.until("state.runs[0]?.points[0].join() === '-2,0.5'")
    opened.page.evaluate(DROP, ["cut.json", '{"problem'])
    expect(opened.page.locator("#notices")).to_contain_text("“cut.json” cannot be opened. It is damaged")
    assert opened.read("state.scene.start") == [-2, 0.5]
