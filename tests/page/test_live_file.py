"""One file that computes, in a browser that has no network."""

import gzip
import json
import re
from base64 import b64decode

import pytest
from playwright.sync_api import expect

from browsing import Tab
from hosting import Host
from private_table import SCENE, leaks
from static_site import needs_site_extra
from thalweg.cli import main
from thalweg.course.files import FOLDER_VARIABLE

pytestmark = needs_site_extra

LESSON = """title.en = "My bowl"
scene = "formula=x^2+3y^2 & start=2,1 & m=cg"
[[beats]]
text.en = "Two steps suffice."
[[beats]]
scene = "m=newton"
text.en = "Newton needs one."
"""
PATIENCE = {"timeout": 90_000}


@pytest.fixture
def offline(browser):
    with browser.new_context(viewport={"width": 1100, "height": 620}, offline=True) as context:
        context.set_default_timeout(PATIENCE["timeout"])
        yield (opened := Host(context))
    assert opened.errors == []


def test_a_lecturers_lesson_shows_without_an_engine_and_then_computes(offline, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, "")
    (tmp_path / "bowl.toml").write_text(LESSON)
    file = tmp_path / "slide.html"
    assert main(["export", "#lesson=bowl", "--lessons", str(tmp_path), "--live", "-o", str(file)]) == 0
    assert file.stat().st_size <= 18e6

    held = Tab(offline.page.context)
    held.page.add_init_script("Worker = class { postMessage() {} }")
    held.page.goto(file.as_uri())
    expect(held["lesson"]).to_contain_text("Two steps suffice.", **PATIENCE)
    held.until_inked("map")
    held.page.close()

    offline.page.goto(file.as_uri())
    offline["lesson"].get_by_role("button", name="Next", exact=True).click()
    expect(offline["lesson"]).to_contain_text("Newton needs one.", **PATIENCE)
    offline.until("state.runs[0].method.method === 'newton' && state.runs[0].points.length === 2")


@pytest.mark.both_transports
def test_the_dialogs_file_computes_in_a_sandbox_and_has_only_the_fitted_columns(tab, offline, tmp_path):
    opened = tab(size=(960, 540))
    opened.read(f"thalwegModules['js/state/scenes.js'].open({{ scene: {json.dumps(SCENE)} }})")
    opened.until("state.scene.problem.kind === 'fit'")
    opened["export"].click()
    expect(opened["export-gif"]).to_have_count(opened.read("window.thalwegSite ? 0 : 1"))
    with opened.page.expect_download(timeout=240_000) as download:
        opened["export-live"].click()
    download.value.save_as(file := tmp_path / "slide.html")
    opened.page.close()
    text = file.read_text(encoding="utf-8")
    recording = gzip.decompress(b64decode(re.search('id="packed-recording">([^<]*)', text)[1])).decode()
    assert file.stat().st_size <= 18e6 and "hours" in recording and leaks(recording) == []

    (tmp_path / "host.html").write_text('<iframe sandbox="allow-scripts" src="slide.html" width="960" height="540">')
    offline.page.goto((tmp_path / "host.html").as_uri())
    guest = offline.guest()
    guest.until_inked("map")
    assert guest.read("[origin, state.scene.view.embed]") == ["null", True]
    start = guest.read("state.runs[0].points[0]")
    offline.drag(guest.spot("start"), 30, 30, steps=2)
    guest.until(f"state.runs[0].points[0].join() !== String({start})", seconds=90)
