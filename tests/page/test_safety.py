"""Markup from a user stays text. The content security policy is off, so that it cannot hide a lapse."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from thalweg.geometry.typeset import mathml

# Plotly would make a link of the first, and the page or MathML an element of any of them.
MARKUP = "<a href=#planted>u</a><img src=#planted>"
PLANTED = """[...document.querySelectorAll("*")].filter((each) =>
    [...each.attributes].some(({ name, value }) => /href|src/.test(name) && value.endsWith("#planted"))).length"""
PATIENCE = {"timeout": 30_000}


@pytest.fixture
def page(tab):
    page = tab("formula=x^2+10y^2&start=3,1&m=gd", bypass_csp=True)
    yield page
    assert page.page.evaluate(PLANTED) == 0


def follow(page, link):
    page.page.evaluate("link => location.hash = link", link)


def test_markup_in_a_links_methods_is_quoted_as_text(page):
    markup = quote(MARKUP)
    for count, method in enumerate([markup, f"gd:{markup}", f"hybrid:then={markup}"], 1):
        follow(page, f"formula=x^2&start=1&m={method}")
        expect(page.page.locator(".notice", has_text="<a href")).to_have_count(count, **PATIENCE)


def test_markup_in_a_formula_stays_text(page):
    for formula in (MARKUP, rf"x^2 + \text{{{MARKUP}}}", r"\href{#planted}{x} + y"):
        page["formula"].fill(formula)
        expect(page["formula"]).to_have_attribute("aria-invalid", "true", **PATIENCE)
        assert page.page.evaluate(PLANTED) == 0
        page["formula"].fill("x^2 + (y if x<a else 2y)^2")
        expect(page.page.locator("math", has_text="<").first).to_be_attached(**PATIENCE)
        expect(page["formula"]).not_to_have_attribute("aria-invalid", "true", **PATIENCE)


def test_markup_in_a_column_name_stays_text(page):
    table = quote(f"{MARKUP},<b>v</b>\n0,1\n1,3\n2,4", safe="")
    follow(page, f"kind=fit&model=y=a*x+b&data={table}&start=0,0&m=newton&panels=map,data")
    expect(page["data"].locator(".axis-title.x")).to_have_text(MARKUP, **PATIENCE)
    expect(page["data"].locator(".axis-title.y")).to_have_text("<b>v</b>")
    page["edit-table"].click()
    expect(page.page.get_by_role("dialog").locator("th", has_text=MARKUP)).to_be_visible(**PATIENCE)


def test_markup_in_a_name_stays_text_in_plotlys_hover(page):
    page.read(f"state.catalogue.methods.find((offer) => offer.name === 'gd').title = {MARKUP!r}")
    page["start"].press("ArrowLeft")
    page.until("document.querySelector('.map .graph').data?.[0]?.name.includes('planted')")
    page.read("Plotly.Fx.hover(document.querySelector('.map .graph'), [{ curveNumber: 0, pointNumber: 1 }])")
    expect(page.page.locator(".hoverlayer")).to_contain_text(f"{MARKUP}, step 1")


def test_the_api_reference_runs_under_its_policy(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}docs")
        expect(page.get_by_text("/api/run").first).to_be_visible(**PATIENCE)


def test_markup_that_reaches_mathml_stays_text(page):
    typeset = mathml(rf"x < \text{{{MARKUP}}} + \text{{&lt;img src=#planted&gt;}}")
    page.page.evaluate("typeset => document.body.insertAdjacentHTML('beforeend', typeset)", typeset)
    expect(page.page.locator("body > math")).to_contain_text("<img")
