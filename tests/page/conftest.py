import pytest
from playwright.sync_api import sync_playwright

from browsing import Tab, launch


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def tab(browser, server):
    """Opens the page on a link's fragment. Any error in the browser's console fails the test."""
    opened = []

    def open_tab(fragment="", *, url=server.url, size=(1440, 900), **context):
        opened.append(Tab(browser.new_context(viewport={"width": size[0], "height": size[1]}, **context)))
        return opened[-1].visit(f"{url}#{fragment}" if fragment else url)

    yield open_tab
    for each in opened:
        each.page.context.close()
    assert [error for each in opened for error in each.errors] == []
