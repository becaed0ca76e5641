from playwright.sync_api import expect

PLACE = "[state.scene.view.step, state.scene.view.inner]"


def test_up_undoes_down_however_fast_they_come(tab):
    page = tab("formula=x^4+x^2+xy+y^2&start=1,3&m=hessian_free")
    page.settle()
    places = [[0, 0]]
    while places[-1][0] < 2:
        page.page.keyboard.press("ArrowDown")
        page.until("[state.detail.row, state.detail.inner].join() === " + PLACE + ".join()")
        places.append(page.read(PLACE))
    assert [0, 2] in places
    for place in reversed(places[:-1]):
        page.page.keyboard.press("ArrowUp")
        page.until(f"{PLACE}.join() === {place}.join()")
    for key in ["ArrowDown"] * (len(places) - 1) + ["ArrowUp"] * 2:
        page.page.keyboard.press(key)
    page.settle()
    page.until(f"{PLACE}.join() === {places[-3]}.join()")


def test_after_the_mouse_has_used_a_list_or_a_menu_the_keys_are_the_players(tab):
    page = tab("formula=x^2+10y^2&start=3,1&m=cg&m=gd")
    beta, keys = page.page.get_by_role("combobox", name="beta"), page.page.keyboard
    expect(beta.locator("option").first).to_have_text("Polak–Ribière")
    beta.click()
    beta.select_option(label="Daniel")
    keys.press("ArrowRight")
    assert page.read("[state.scene.methods[0].beta, state.scene.view.step]") == ["daniel", 1]
    page.page.get_by_title("Layers").click()
    page.page.get_by_text("Downhill field").click()
    keys.press("Space")
    page.until("state.playing && state.scene.view.layers.includes('field')")


def test_the_focus_goes_where_the_next_key_is_wanted(tab):
    page = tab("formula=x^2+10y^2&start=3,1&m=gd")
    keys = page.page.keyboard
    page.page.get_by_title("Layers").press("Enter")
    for _ in range(page["map"].get_by_role("checkbox").count() + 1):
        keys.press("Tab")
    expect(page.page.get_by_text("Downhill field")).to_be_hidden()
    page.page.get_by_role("button", name="Gallery").press("Enter")
    page.page.get_by_role("button", name="Round bowl").press("Enter")
    page.until("state.scene.problem.formula !== 'x^2+10y^2'")
    page.settle()
    keys.press("Space")
    page.until("state.playing && !document.querySelector('dialog[open]')")
    page.page.get_by_role("button", name="Lessons").press("Enter")
    page.page.get_by_role("button", name="How large a step?").press("Enter")
    expect(page["lesson"].locator(".page")).to_be_focused()
