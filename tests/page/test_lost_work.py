"""No stray key, second click or look at something else costs what was set up."""

import numpy as np
from numpy.testing import assert_allclose
from playwright.sync_api import expect

VALLEY = "formula=x^2+10y^2&start=3,1&window=-4,4,-3,3"
METHODS = "state.scene.methods.map((each) => each.method)"
RATES = "state.scene.methods.map((each) => each.rate)"


def type_over(box, text, *, until=None):
    """Key by key. `until` hears each prefix, and waits for it to take effect."""
    box.click()
    box.press("ControlOrMeta+a")
    for count, letter in enumerate(text, 1):
        box.page.keyboard.type(letter)
        if until:
            until(text[:count])


def from_gallery(page, name, formula):
    page.page.get_by_role("button", name="Gallery").click()
    page.page.get_by_role("button", name=name).first.click()
    page.until(f"state.scene.problem.formula.includes('{formula}')")


def test_a_list_acts_only_on_a_choice_and_the_methods_stop_at_their_limit(tab):
    page = tab(VALLEY + "&m=cg" * 10)
    adder, keys = page.page.get_by_label("Add a method"), page.page.keyboard
    page.settle()
    adder.focus()
    for key in ("ArrowRight", "End", "PageDown", "ArrowLeft", "n", "Escape", "ArrowDown", "ArrowDown", "Escape"):
        keys.press(key)
    expect(adder).to_have_value("")
    assert page.read("[state.scene.methods.length, state.scene.view.step]") == [10, 1]
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    page.until("state.scene.methods.length === 11")
    assert page.read(METHODS)[-1] == page.read("state.catalogue.methods[1].name")
    adder.evaluate("""(list) => {
        for (const value of ["gd", "newton"]) Object.assign(list, { value }).dispatchEvent(new Event("change"));
    }""")
    assert page.read(METHODS)[11:] == ["gd"]
    expect(adder).to_be_disabled()


def test_a_double_click_or_a_held_key_acts_once(tab):
    page = tab(VALLEY + "&m=cg" * 5)
    page.page.get_by_role("button", name="Remove").first.dblclick(delay=120)
    expect(page.page.locator(".card")).to_have_count(4)
    page.page.get_by_role("button", name="Remove").first.focus()
    for _ in range(3):
        page.page.keyboard.down("Enter")
        expect(page.page.locator(".card")).to_have_count(3)
    page.page.keyboard.up("Enter")
    page.page.get_by_label("Step forward").dblclick()
    assert page.read("[state.scene.methods.length, state.scene.view.step]") == [3, 2]

    page.page.evaluate("location.hash = 'lesson=rate'")
    page["lesson"].locator(".next").hover()
    for count in (1, 2):
        page.page.mouse.down(click_count=count)
        page.page.mouse.up(click_count=count)
        expect(page["lesson"].get_by_label("Page 2 of")).to_have_attribute("aria-current", "true")
    page.settle()
    assert page.read("state.scene.view.beat") == 1


def test_the_quadratics_other_form_has_the_same_minimum_and_gives_a_and_b_back(tab):
    page = tab("kind=quadratic&condition=4&angle=90&b=2,3&start=1,1&m=newton")
    form = page.page.get_by_label("How the quadratic is given")
    form.select_option("matrix")
    type_over(page.page.get_by_label("A, row 2, column 2"), "7")
    typed = page.read("state.scene.problem")
    assert_allclose([*typed["A"], typed["b"]], [[4, 0], [0, 7], [2, 3]], atol=1e-15)
    form.select_option("shape")
    page.until("state.scene.problem.condition === 1.75 && state.runs[0].values[0] < 0.2")
    assert_allclose(page.read("state.runs[0].points.at(-1)"), np.linalg.solve(typed["A"], typed["b"]))
    form.select_option("matrix")
    page.until("state.scene.problem.A")
    assert page.read("state.scene.problem") == typed


def test_an_examples_rates_are_chosen_again_even_after_a_reload_and_typed_ones_stay(tab):
    page = tab()
    page.page.locator(".presets button").first.click()
    page.until("location.hash.includes('0.092')")
    page.page.reload()
    page["formula"].fill("100x^2+900y^2")
    page.until("state.scene.problem.formula === '100x^2+900y^2'")
    fast, slow = page.read(RATES)
    assert fast < 2 / 1800
    assert_allclose(fast / slow, 0.092 / 0.02, rtol=0.01)

    from_gallery(page, "Himmelblau", "11")
    assert_allclose(page.read(RATES), [0.01, 0.01 * 0.02 / 0.092], rtol=0.01)
    page.page.keyboard.press("Space")
    page.until("state.playing && !document.querySelector('dialog[open]')")
    type_over(page.page.get_by_role("textbox", name="rate").last, "0.0003")
    from_gallery(page, "Booth", "5")
    fast, slow = page.read(RATES)
    assert fast != 0.01 and slow == 0.0003


def test_editing_a_cell_keeps_the_rate_and_is_one_step_back(tab):
    page = tab("kind=fit&model=y=a*x+b&data=x,y%0A0,1%0A1,3%0A2,4&start=0,0&m=gd:rate=0.07")
    page.until("location.hash.startsWith('#v=2')")
    data = page.read("state.scene.problem.data")
    page["edit-table"].click()
    page["table"].press("ControlOrMeta+End")
    for digits in ("41", "412"):
        page.page.keyboard.type(digits[-1])
        page.until(f"history.state.scene.problem.data.endsWith('{digits}')")
    page.page.keyboard.type("3")
    page.page.get_by_role("button", name="Done").click()
    page.until("history.state.scene.problem.data.endsWith('4123')")
    assert page.read(RATES)[0] == 0.07
    page.page.go_back()
    page.until(f"state.scene.problem.data === {data!r}")


def test_a_refused_number_leaves_the_value_from_before_and_not_its_prefix(tab):
    page = tab("kind=family&name=spectrum&dimension=12&m=newton&max_steps=1")
    steps = page.page.get_by_role("textbox", name="most steps")
    type_over(steps, "200000")
    page.page.keyboard.press("Tab")
    expect(steps).to_have_value("1")
    assert page.read("state.scene.stop.max_steps") == 1

    # This one is the server's to refuse.
    def taken(text):
        page.until(f"state.scene.problem.dimension === {text}" if text == "30" else "!state.adapting")

    type_over(page.page.get_by_role("textbox", name="dimension"), "30000", until=taken)
    expect(page["refusal"]).to_contain_text("The scene stays at n = 12.")
