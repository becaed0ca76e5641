"""The page as a guest: in a reveal.js deck, on a course page, in a sandbox and behind a proxy."""

import re

import pytest
from playwright.sync_api import expect

from hosting import SUB_PATH, Host, Site, deck
from thalweg.course.marking import mark

VALLEY = "formula=x^2+10y^2&start=-4,1.5&m=gd:rate=0.01&embed=true"
SCENE = {"problem": {"formula": "x^2+y^2"}, "start": [1, 2], "methods": [{"method": "newton"}]}
SCREENFUL = '<div style="height: 150vh"></div>'


def frame(address, more="", source="src"):
    return f'<iframe {source}="{address}" width="800" height="450" {more}></iframe>'


@pytest.fixture(scope="module")
def site(server):
    with Site(server.port) as running:
        yield running


@pytest.fixture(scope="module")
def context(browser):
    """One for all the hosts, so that plotly.js is fetched once."""
    with browser.new_context(viewport={"width": 960, "height": 540}) as shared:
        yield shared


@pytest.fixture
def host(context, site):
    """Opens a page of the other site with this body."""
    opened = Host(context)

    def visit(body):
        site.body = body
        opened.page.goto(site.url)
        return opened

    yield visit
    opened.page.close()
    assert [error for error in opened.errors if f"{SUB_PATH}/ws" not in error] == []


def drag_start(host, guest):
    before = guest.read("state.scene.start")
    guest.until("performance.getEntriesByName('thalweg:paths').length > 0")
    host.drag(guest.spot("start"), 40, 30, steps=2)
    guest.until(f"String(state.scene.start) !== String({before})")
    guest.settle()


def test_in_a_deck_a_hidden_slide_draws_plays_only_on_stage_and_leaves_the_clicker_working(host, server):
    slides = host(deck("One", "Two", "Three", "Four", frame(f"{server.url}#{VALLEY}&step=2&autoplay=true"), "End"))
    guest, press = slides.guest(), slides.page.keyboard.press
    assert slides.message("message.type === 'thalweg:ready'")["steps"] == 500
    assert guest.read("[innerWidth, state.playing]") == [0, False]
    assert slides.page.evaluate("document.activeElement.tagName") == "BODY"

    slides.page.evaluate("Reveal.slide(4)")
    guest.until("state.playing && state.mapView?.levels.length")
    guest.until_inked("map")
    assert guest["map"].locator("canvas.sheet").last.evaluate("(sheet) => sheet.width") > 700

    press("PageDown")
    slides.until_slide(5)
    guest.until("!state.playing")
    press("PageUp")
    guest.until("state.playing")
    slides.command("pause")

    entries = slides.page.evaluate("history.length")
    for key, slide in [("PageDown", 5), ("ArrowLeft", 3)]:
        drag_start(slides, guest)
        start = guest.read("state.scene.start")
        press(key)
        slides.until_slide(slide)
        assert guest.read("state.scene.start") == start
        slides.page.evaluate("Reveal.slide(4)")
        guest.until("state.playing")
        slides.command("step", step=2)
    assert slides.page.evaluate("history.length") == entries

    # Reached by keyboard, the frame keeps the focus and the player's keys, and relays the rest.
    guest.page.get_by_role("slider", name="Step").focus()
    press("Shift+Tab")
    press("ArrowRight")
    guest.until("state.scene.view.step === 3")
    assert slides.page.evaluate("Reveal.getIndices().h") == 4
    press("PageDown")
    slides.until_slide(5)
    assert slides.message("message.type === 'thalweg:key'")["key"] == "PageDown"


def test_the_clicker_outlives_a_frame_that_the_deck_unloads(host, server):
    slides = host(deck(frame(f"{server.url}#{VALLEY}", source="data-src"), "Two", "Three"))
    drag_start(slides, slides.guest())
    for slide in (1, 2):
        slides.page.keyboard.press("ArrowRight")
        slides.until_slide(slide)
    assert slides.page.locator("iframe").get_attribute("src") is None


def test_on_a_course_page_the_wheel_scrolls_and_playback_follows_the_view(host, server):
    course = host(SCREENFUL + frame(f"{server.url}#{VALLEY}&autoplay=true") + SCREENFUL)
    guest = course.guest()
    assert not course.message("message.type === 'thalweg:ready'")["playing"]
    assert course.page.evaluate("scrollY") == 0

    course.page.locator("iframe").scroll_into_view_if_needed()
    guest.until("state.playing && document.querySelector('.nsewdrag')")
    window = guest.read("state.scene.view.window")
    guest["map"].hover()
    course.page.mouse.wheel(0, 2000)
    course.page.wait_for_function("document.querySelector('iframe').getBoundingClientRect().bottom < 0")
    guest.until("!state.playing")
    assert guest.read("state.scene.view.window") == window

    course.page.locator("iframe").scroll_into_view_if_needed()
    guest.until("state.playing")

    course.command("scene", link=f"{VALLEY}&panels=surface")
    guest.until("document.querySelector('.surface .sheet[width]')")
    guest["surface"].hover()
    course.page.mouse.wheel(0, -2000)
    course.page.wait_for_function("scrollY === 0")


def test_a_sandboxed_frame_obeys_its_parent_and_no_other_window(host, server):
    page = host(frame(f"{server.url}#{VALLEY}&theme=dark", 'sandbox="allow-scripts"') + "<iframe></iframe>")
    assert page.command("step", step=7)["step"] == 7
    guest = page.guest()
    assert guest.read("origin") == "null"
    drag_start(page, guest)
    guest.until_inked("map")

    page.page.frames[2].evaluate("parent.frames[0].postMessage({ type: 'thalweg:step', step: 99 }, '*')")
    assert page.command("pause")["step"] == 7
    assert page.command("play")["playing"]
    assert not page.command("pause")["playing"]
    assert page.command("step", step=10**6)["step"] == 500

    assert page.command("scene", scene=SCENE)["steps"] == 1
    assert guest.read("[state.scene.view.embed, state.scene.view.theme]") == [True, "dark"]
    for name, fields, field in [
        ("scene", {"scene": {**SCENE, "problem": {"formula": "x^^"}}}, "problem.formula"),
        ("scene", {"link": "v=9"}, "v"),
        ("scene", {}, "scene"),
        ("step", {"step": "three"}, "step"),
        ("rewind", {}, "type"),
    ]:
        answer = page.command(name, **fields)
        assert (answer["type"], answer["error"]["field"]) == ("thalweg:error", field)
    assert guest.read("state.scene.start") == [1, 2]

    playing_link = f"{VALLEY}&autoplay=true"
    assert page.command("scene", link=playing_link)["playing"]
    page.page.emulate_media(reduced_motion="reduce")
    assert not page.command("scene", link=playing_link)["playing"]


@pytest.mark.parametrize(("ending", "more"), [("/", 'sandbox="allow-scripts"'), ("", "")])
def test_under_a_sub_path_of_a_proxy_that_blocks_websockets(host, site, ending, more):
    refused = site.refused_sockets
    page = host(frame(f"{site.url}{SUB_PATH}{ending}#{VALLEY}", more))
    guest = page.guest()
    drag_start(page, guest)
    guest.until("String(state.runs[0].points[0]) === String(state.scene.start) && window.Plotly")
    guest.until_inked("map")
    assert site.refused_sockets > refused


def test_an_embed_shows_what_it_names_and_gives_the_pictures_most_of_any_frame(tab):
    embed = tab(f"{VALLEY}&panels=map,stretched&step=1")
    page = embed.page
    for width, height in [(480, 270), (960, 540), (1920, 1080)]:
        page.set_viewport_size({"width": width, "height": height})
        plots = [plot.bounding_box() for plot in page.locator(".plot").all()]
        assert sum(plot["width"] * plot["height"] for plot in plots) > 0.62 * width * height
        expect(page.locator("#player")).to_be_in_viewport(ratio=1)
        assert (
            page.locator(".plot").first.evaluate("(plot) => parseFloat(getComputedStyle(plot).fontSize)") > height / 33
        )

    zoom = page.get_by_role("button", name="Zoom in")
    expect(zoom).to_have_css("opacity", "0")
    embed["map"].hover()
    expect(zoom).to_have_css("opacity", "1")

    parts = {"player": ".transport", "caption": ".now", "titles": ".map h2", "tabs": "#tabs", "settings": "#side"}
    for named in ("", *parts):
        page.evaluate(f"location.hash = '{VALLEY}&controls={named}'")
        embed.until(f"String(state.scene.view.controls) === '{named}'")
        assert {name for name, part in parts.items() if page.locator(part).is_visible()} == {named} - {""}


def test_a_shared_slide_has_its_dial_and_a_clicker_walks_its_steps_both_ways(host, tab):
    lecturer = tab(VALLEY.replace("embed", "reveal"), size=(960, 540))
    lecturer.page.get_by_role("button", name="Share", exact=True).click()
    lecturer.page.get_by_role("button", name="Embed in a slide").click()
    lecturer.page.get_by_label("Clicker steps").fill("1, 4, end")
    lecturer.page.get_by_role("combobox", name="Slider", exact=True).select_option(label="Gradient descent: rate")
    expect(lecturer["shared"]).to_have_value(re.compile("dials=0.rate"))
    snippet = lecturer["shared"].input_value()
    lecturer.page.goto("about:blank")

    slides = host(deck("Before", snippet, "After"))
    guest, press = slides.guest(), slides.page.keyboard.press
    for key, stops in [
        ("PageDown", [(1, 0), (1, 1), (1, 4), (1, 500), (2, 500)]),
        ("PageUp", [(1, 500), (1, 4), (1, 1), (1, 0), (0, 0)]),
    ]:
        for slide, step in stops:
            press(key)
            slides.until_slide(slide)
            guest.until(f"state.scene.view.step === {step}")

    # A jump back from a later slide, and then the clicker after a turn of the dial.
    slides.page.evaluate("Reveal.slide(2); Reveal.slide(1)")
    guest.until("state.scene.view.step === 500 && document.querySelector('.dials input').offsetWidth")
    slides.drag(guest.spot("dials"), 20, 0, steps=1)
    guest.until("state.runs[0].method.rate !== 0.01")
    press("PageUp")
    guest.until("state.scene.view.step === 4")

    slides.drag(guest.spot("keys"), 0, 0, steps=1)
    guest.until("document.hasFocus()")
    press("ArrowRight")
    guest.until("state.scene.view.step === 5")
    press("Escape")
    slides.page.wait_for_function("document.activeElement === document.body")
    press("PageUp")
    guest.until("state.scene.view.step === 1")


def test_a_challenge_is_handed_in_from_a_sandbox_with_no_clipboard(host, server):
    challenge = "formula=x^2+2y^2&start=3,1&m=gd:rate=0.1&budget=40&locked=problem,start,methods"
    page = host(frame(f"{server.url}#{challenge}&embed=true", 'sandbox="allow-scripts"'))
    guest = page.page.frame_locator("iframe")
    guest.get_by_role("textbox", name="rate").fill("0.33")
    expect(guest.get_by_test_id("challenge")).to_contain_text("Met!")
    guest.get_by_role("button", name="Hand in").click()
    expect(guest.get_by_test_id("shared")).to_have_value(re.compile("rate=0.33"))
    assert mark(challenge, guest.get_by_test_id("shared").input_value()).met == "yes"
    # The browser reports the clipboard that it withholds.
    page.errors[:] = [error for error in page.errors if "Clipboard" not in error]
