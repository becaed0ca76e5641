"""What a lecturer does: runs with their own starts and labels, hiding the steps to come, dials and theory."""

from playwright.sync_api import expect

VALLEY = "formula=x^2+10y^2&start=-4,1.5&window=-5,5,-3,3"
DRAWN = """thalwegModules['js/draw/paths.js'].pathFigures(thalwegModules['js/panels/map/map.js'].mapLayout(null, 2))
    .lines.filter((line) => line.hover).map((line) => line.xy.length / 2).sort()"""


def test_each_own_start_moves_alone_and_a_label_stays_text(tab):
    page = tab(f"{VALLEY}&m=gd:rate=0.05&m=gd:rate=0.05,start=3,-2,label=<b>Far</b>", has_touch=True)
    handle, own = page["own-start"], "state.runs[1].points[0]"
    expect(page.page.locator(".card .name").last).to_have_text("<b>Far</b>")
    page.drag(handle, -40, 0, steps=2)
    page.until(f"{own}[0] < 2.8")
    handle.press("Shift+ArrowUp")
    page.until(f"{own}[1] > -1.8")
    page.settle()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.touch(((x, y), (x, y - 250)), steps=2)
    page.until(f"{own}[1] > 0")
    assert page.read("state.runs[0].points[0]") == [-4, 1.5]

    card = page.page.locator(".card").first
    card.get_by_text("More options").click()
    card.get_by_label("own start", exact=True).check()
    card.get_by_label("Own start, x").fill("2")
    page.until("location.hash.includes('m=gd:start=2,1.5,rate=0.05')")
    expect(page["start"]).to_be_hidden()
    expect(page.page.locator(".picker option")).to_have_text(["Gradient descent", "<b>Far</b>"])


def test_reveal_holds_back_all_that_comes_after_the_current_step(tab):
    page = tab(f"{VALLEY}&m=cg&m=gd:rate=0.05&panels=map,inspector&reveal=true")
    rows, verdict = page.page.locator(".iterates tr[data-row]"), page.page.locator(".card .verdict").first
    summary, press = page.page.locator("#player .summary"), page.page.keyboard.press
    expect(summary).to_have_text("Where does it go next?")
    expect(rows).to_have_count(1)
    assert page.read(f"[{DRAWN}, state.detail.marks, state.detail.worked.rule]") == [[1, 1], [], []]

    press("ArrowRight")
    expect(summary).to_contain_text("The first direction")
    expect(rows).to_have_count(2)
    expect(verdict).to_have_text("Step on to see how it ends.")
    expect(page.page.locator(".transport > .counter")).to_have_text("step 1")
    assert page.read(f"[{DRAWN}, state.detail.row]") == [[2, 2], 0]

    press("ArrowRight")
    expect(verdict).to_have_attribute("data-kind", "minimum")
    expect(summary).to_have_text(verdict.inner_text())
    page.page.get_by_role("button", name="Hide later steps").click()
    page.until(f"state.detail.row === 2 && {DRAWN}.some((count) => count > 50)")


def test_theory_is_drawn_on_request_and_keeps_the_observed_order_until_the_end(tab):
    page = tab("formula=x^2+10y^2&start=10,1&m=steepest&panels=convergence&reveal=true", size=(960, 540))
    remark = page["convergence"].locator(".remark")
    page.until("document.querySelector('canvas.sheet[width]') && state.comparison")
    page.settle()
    plain = page.ink("convergence")
    page.page.get_by_role("button", name="Theory").click()
    expect(remark).to_have_text("Bound: f − f* ≤ ρ²ᵏ × its start, with ρ = (κ − 1)/(κ + 1) = 0.818 and κ = 10.")
    page.until_inked("convergence", plain + 300)
    page.page.keyboard.press("End")
    expect(remark).to_contain_text("Observed: order 1, ρ ≈ 0.818.")
