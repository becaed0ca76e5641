"""A static site: its recordings, its copy for use offline, its updates, and an engine that fails."""

import pytest
from numpy.testing import assert_allclose

import thalweg
from browsing import Tab
from static_site import needs_site_extra
from thalweg.cli import main
from thalweg.course.files import FOLDER_VARIABLE
from thalweg.exports.engine import pack
from thalweg.exports.engine.archive import archive

pytestmark = needs_site_extra

LESSON = 'title.en = "Bowl"\nscene = "formula=x^2+y^2 & start=3,4 & m=cg"\n[[beats]]\ntext.en = "Edition {}."'
# Gradient descent, but for two rates.
FAULTY = b"""
import numpy as np
from thalweg.methods.gd import GradientDescent

def descend(self, p, stages, usual=GradientDescent.descend):
    held = []
    while self.rate == 0.013:
        pass
    while self.rate == 0.017:
        held.append(np.empty(10**8))
    return usual(self, p, stages)

GradientDescent.descend = descend
"""
START_SECONDS = 90


@pytest.fixture
def visitor(browser):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(1000 * START_SECONDS)
    yield Tab(context)
    context.close()


def until_kept(visitor):
    """Waits for a copy for use offline that is of the page's own build, and for older ones to go."""
    build = visitor.page.locator("meta[name=build]").get_attribute("content")
    visitor.read("void setInterval(async () => (window.kept = await caches.keys()), 50)")
    ready = f"window.kept?.length === 1 && kept[0].endsWith('{build}') && navigator.serviceWorker.controller"
    visitor.until(ready, START_SECONDS)


def test_a_recorded_scene_plays_at_once_and_goes_live_with_what_was_done_meanwhile(visitor, static_site):
    held, asked = [], []
    visitor.page.on("request", lambda request: asked.append(request.url))
    visitor.page.route("**/runtime-*", lambda route: held.append(route))
    visitor.visit(static_site.url).until_inked("map")
    visitor.page.keyboard.press("ArrowRight")
    visitor.until("state.detail?.row === 1")
    before = visitor.read("state.scene.start")
    visitor.drag(visitor["start"], 40, -30)
    start = visitor.read("state.scene.start")
    visitor["formula"].fill("x^2 + 3y^2")
    visitor["engine-progress"].get_by_text("Loading the engine").wait_for()

    held[0].continue_()
    # Only the new formula has this value at the start.
    visitor.until(f"Math.abs(state.runs[0].values[0] - {start[0] ** 2 + 3 * start[1] ** 2}) < 1e-9", START_SECONDS)
    visitor.settle()
    scene = visitor.read("state.scene")
    assert scene["start"] == start != before
    for shown, run in zip(visitor.read("state.runs"), thalweg.run(scene).runs, strict=True):
        assert_allclose(shown["points"], run.points, atol=1e-9)
    assert visitor["engine-progress"].count() == 0
    assert [url for url in asked if url.startswith("http") and not url.startswith(static_site.url)] == []
    assert visitor.errors == []


def test_an_update_shows_on_the_next_visit_and_then_works_offline(visitor, static_site, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, "")
    folder = static_site.folder / "course"
    for edition in (1, 2):
        (tmp_path / "bowl.toml").write_text(LESSON.format(edition))
        assert main(["site", str(folder), "--lessons", str(tmp_path), "--scene", "#lesson=bowl"]) == 0
        visitor.page.goto("about:blank")
        visitor.page.goto(f"{static_site.root}course/#lesson=bowl")
        visitor.page.get_by_text(f"Edition {edition}.").wait_for()
        until_kept(visitor)
    visitor.page.goto("about:blank")
    # With the files gone too, nothing can come from the host.
    folder.rename(tmp_path / "gone")
    visitor.page.context.route("**/*", lambda route: route.abort())
    # This link was not recorded, so the lesson comes from the engine.
    visitor.page.goto(f"{static_site.root}course/#lesson=bowl&theme=dark")
    visitor.page.get_by_text("Edition 2.").wait_for()
    visitor.until("window.Plotly")


def test_a_run_that_hangs_or_exhausts_memory_ends_with_a_message_and_the_scene_is_kept(
    visitor, static_site, monkeypatch
):
    monkeypatch.setattr(pack, "archive", lambda files: archive(files | {"app/thalweg/methods/faulty.py": FAULTY}))
    assert main(["site", str(static_site.folder / "faulty")]) == 0
    # The page counts the engine's silence in ticks of a second, which the test can hurry.
    visitor.page.add_init_script("""const usual = setInterval;
        setInterval = (act, ms) => usual(ms === 1000 ? (window.tick = act) : act, ms);""")
    visitor.page.goto(f"{static_site.root}faulty/#formula=x^2+y^2&start=3,4&m=gd:rate=0.1&panels=convergence")
    visitor.until("state.runs[0]?.verdict && location.hash.includes('window')", START_SECONDS)

    def set_rate(rate):
        methods = f"[{{ ...state.scene.methods[0], rate: {rate} }}]"
        visitor.read(f"thalwegModules['js/state/store.js'].edit({{ methods: {methods} }})")

    set_rate(0.017)
    visitor.page.get_by_text("needs more memory than the browser gives").first.wait_for()
    set_rate(0.2)
    visitor.until("state.runs[0].method.rate === 0.2 && location.hash.includes('rate=0.2')", START_SECONDS)

    set_rate(0.013)
    visitor.read("void (window.hurry = setInterval(() => tick(), 100))")
    visitor.page.get_by_text("One step took over 30 seconds").first.wait_for()
    visitor.read("clearInterval(hurry)")
    set_rate(0.25)
    visitor.until("state.runs[0].method.rate === 0.25 && !state.fault", START_SECONDS)
    assert visitor.read("state.runs[0].points.slice(0, 2)") == [[3, 4], [1.5, 2]]
