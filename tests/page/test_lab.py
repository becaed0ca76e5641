"""The family editor, the spectrum and the scaling experiments, in the browser."""

import pytest
from playwright.sync_api import expect

SLIDE = (960, 540)
METHODS = "state.scene.methods.map((each) => each.method)"


@pytest.mark.both_transports
def test_the_tab_opens_on_convergence_beside_the_spectrum_and_gives_the_map_back(tab):
    page = tab("formula=x^2+10y^2&start=3,1&m=cg", size=SLIDE)
    page.page.get_by_role("button", name="Large n").click()
    expect(page["spectrum"]).to_contain_text("100 eigenvalues, 100 distinct, and κ = 100", timeout=30_000)
    page.settle()
    assert page.read(METHODS) == ["cg", "hessian_free"]
    assert page.ink("convergence") > 500
    assert page.ink("spectrum") > 500

    page.page.get_by_role("textbox", name="distinct").fill("5")
    expect(page["spectrum"]).to_contain_text("5 distinct", timeout=30_000)
    page.page.get_by_role("combobox", name="name").select_option("logistic")
    expect(page["spectrum"]).to_contain_text("largest eigenvalues along the run", timeout=30_000)
    expect(page.page.get_by_role("textbox", name="ridge")).to_be_visible()

    page.page.get_by_role("button", name="Formula", exact=True).click()
    expect(page["map"]).to_be_visible(timeout=30_000)


def test_a_matrix_too_large_is_refused_beside_the_control_and_nothing_is_lost(tab):
    page = tab("kind=family&name=soft_abs&dimension=20&m=newton&m=hessian_free&panels=convergence", size=SLIDE)
    dimension = page.page.get_by_role("textbox", name="dimension")
    dimension.fill("5000")
    expect(page["refusal"]).to_contain_text("25,000,000 entries and takes 200 MB", timeout=30_000)
    assert page.read(f"[state.scene.problem.dimension, {METHODS}]") == [20, ["newton", "hessian_free"]]

    page.page.get_by_role("button", name="Go on without Newton").click()
    page.until("state.scene.problem.dimension === 5000")
    expect(page["refusal"]).to_be_hidden()
    assert page.read(METHODS) == ["hessian_free"]

    # From the other side: the method comes second, and a smaller n lets it in.
    page.page.get_by_label("Add a method").select_option("bfgs")
    expect(page["refusal"]).to_contain_text("BFGS needs an n × n matrix", timeout=30_000)
    dimension.fill("30")
    page.until("state.scene.problem.dimension === 30 && state.runs[1]?.verdict?.kind === 'minimum'")
    expect(page["refusal"]).to_be_hidden()


def test_each_question_gets_its_chart(tab):
    page = tab("kind=family&name=soft_valley&dimension=20&m=gd&panels=scaling", size=SLIDE)
    panel = page["scaling"]
    expect(panel.locator(".legend li")).to_have_text(["5 distinct eigenvalues", "5 clusters", "all spread out"])
    panel.get_by_label("The question").select_option("dimension")
    expect(panel.locator(".legend li")).to_have_count(6, timeout=30_000)
    expect(panel.locator("progress")).to_have_attribute("data-state", "done", timeout=30_000)
    expect(panel.locator(".axis-title.y")).to_have_text("gradients to arrive")
    assert page.ink("scaling") > 3000
