"""A typed formula's first picture comes with its answer, and is whole whatever else happens meanwhile."""

import json

import pytest
from playwright.sync_api import expect

import thalweg

VALLEY = "formula=x^2+10y^2&start=2,1&m=gd:rate=0.00001&m=cg&window=-4,4,-3,3"
LISTEN = """() => {
    const { send } = WebSocket.prototype;
    window.sent = [];
    WebSocket.prototype.send = function (text) {
        sent.push(text);
        send.call(this, text);
    };
}"""


def type_in(text):
    box = "document.querySelector('[data-testid=formula]')"
    return f"{box}.value = {text!r}; {box}.dispatchEvent(new Event('input'))"


def at_once(page, *scripts):
    """With no time for an answer in between."""
    page["formula"].wait_for()
    page.page.evaluate(f"() => {{ {'; '.join(scripts)} }}")


def shows(page, value):
    page.until(f"state.runs[0].values[0] === {value}")
    page.settle()
    expected = thalweg.run(page.read("state.scene")).runs
    assert page.read("state.runs.map((run) => run.points.at(-1))") == [run.final.tolist() for run in expected]


def test_short_runs_and_their_landscape_are_not_asked_for_again(tab):
    page = tab(f"{VALLEY}&max_steps=3")
    page.settle()
    page.page.evaluate(LISTEN)
    levels = page.read("state.mapView.levels")
    page["formula"].fill("x^2+12y^2")
    shows(page, 16)
    page.until(f"state.mapView.levels[3] !== {levels[3]}")
    # The first scene may still have been asking for its details.
    sent = [json.loads(text) for text in page.read("sent") if "12y" in text]
    drafts = [each for each in sent if each["type"] == "landscape" and each["columns"] <= 200]
    assert (sent[0]["type"], drafts, [each for each in sent if each["type"] == "run"]) == ("adapt", [], [])


def test_a_long_run_is_taken_to_its_end(tab):
    page = tab(f"{VALLEY}&max_steps=30000")
    page["formula"].fill("x^2+12y^2")
    shows(page, 16)
    assert page.read("state.runs[0].values.length") == 30_001


@pytest.mark.parametrize(("texts", "value"), [(["x^2+12y^2", "x^2+12y^2+"], 16), (["x^2+12y^2", "x^2+13y^2"], 17)])
def test_the_next_keystroke_leaves_the_last_good_formula_drawn(tab, texts, value):
    page = tab(f"{VALLEY}&max_steps=5000")
    page.settle()
    at_once(page, type_in(texts[0]))
    page.until(f"state.scene.problem.formula === '{texts[0]}'")
    at_once(page, type_in(texts[1]))
    shows(page, value)


def test_a_locked_start_lets_a_formula_be_typed_through_its_prefixes(tab):
    page = tab(f"{VALLEY}&locked=start")
    page["formula"].clear()
    for letter in "x^2+12y^2":
        page["formula"].press_sequentially(letter)
        page.until("!state.adapting")
        page.settle()
    expect(page["formula"]).to_have_value("x^2+12y^2")
    shows(page, 16)


def test_an_edit_made_before_the_answer_outlives_the_next_keystroke(tab):
    page = tab(VALLEY)
    at_once(page, type_in("x^2+12y^2"), "thalwegModules['js/state/store.js'].edit({ start: [3, 1] })")
    shows(page, 21)
    page["formula"].fill("x^2+13y^2")
    shows(page, 22)


def test_typing_just_after_a_preset_wins(tab):
    page = tab(VALLEY)
    at_once(page, "document.querySelectorAll('.presets button')[1].click()", type_in("x^2+7y^"))
    expect(page["formula"]).to_have_attribute("aria-invalid", "true")
    page.until("state.scene.problem.formula !== 'x^2+10y^2'")
    page.settle()
    expect(page["formula"]).to_have_value("x^2+7y^")


def test_a_preset_just_after_typing_wins(tab):
    page = tab(VALLEY)
    at_once(page, type_in("x^2+7y^2"), "document.querySelectorAll('.presets button')[1].click()")
    expect(page["formula"]).to_have_value(page.read("state.catalogue.presets[1].scene.problem.formula"))


def test_another_language_waits_for_what_was_just_typed(tab):
    page = tab(VALLEY)
    with page.page.expect_navigation(wait_until="load"):
        at_once(page, type_in("x^2+12y^2"), "thalwegModules['js/state/store.js'].look({ language: 'zh' })")
    expect(page.page.locator("html")).to_have_attribute("lang", "zh-Hans")
    expect(page["formula"]).to_have_value("x^2+12y^2")


def test_another_tab_waits_for_what_was_just_typed(tab):
    page = tab(VALLEY)
    at_once(page, type_in("x^2+12y^2"), "document.querySelectorAll('.segments button')[1].click()")
    page.until("state.scene.problem.kind === 'quadratic'")
    page.page.get_by_role("button", name="Formula", exact=True).click()
    expect(page["formula"]).to_have_value("x^2+12y^2")
