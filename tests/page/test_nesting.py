"""Chromium reads nested rules itself, so it can say whether the flat ones mean the same."""

from thalweg.page import bundle
from thalweg.page.nesting import flattened

TRICKY = """
/* } */ #side, .no-such { > *, :is(h2, p) { order: 1; } order: 2; @media (min-width: 1px) { order: 3; } }
#side { [title="a, & b"], body & button { quotes: "};" "/*"; } }
.quiet.quiet.quiet { order: 4; } #top, .other { .quiet { order: 5; } }
"""
STYLES = """(sheets) => sheets.map((sheet) => {
    const names = [...new Set(sheets[0].match(/[\\w-]+(?=: )/g))];
    document.querySelector("style").textContent = sheet;
    return [...document.querySelectorAll("html, body *")].flatMap((element) => [null, "::before"].map((part) => {
        const style = getComputedStyle(element, part);
        return names.map((name) => style.getPropertyValue(name)).join();
    }));
})"""


def test_the_flat_sheet_styles_the_page_as_the_nested_one_does(tab, monkeypatch):
    monkeypatch.setattr(bundle, "flattened", str)
    nested = bundle.styles().replace('url("../', 'url("static/') + TRICKY
    page = tab("formula=x^2+y^2&start=1,2&m=gd", reduced_motion="reduce").page
    page.get_by_role("button", name="Share", exact=True).click()
    native, flat = page.evaluate(STYLES, [nested, flattened(nested)])
    assert native == flat
