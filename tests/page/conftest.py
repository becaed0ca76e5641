import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import Tab, launch
from static_site import StaticSite, needs_site_extra

# After a reload, a site has to start its engine again.
expect.set_options(timeout=30_000)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_transports"):
        transports = ["server", pytest.param("static_site", marks=needs_site_extra)]
        metafunc.parametrize("address", transports, indirect=True)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def static_site(tmp_path_factory):
    with StaticSite(tmp_path_factory.mktemp("static_site")) as served:
        yield served


@pytest.fixture
def address(request):
    """The server's. A test that is marked `both_transports` runs again with a site's, whose engine is in the page."""
    return request.getfixturevalue(getattr(request, "param", "server")).url


@pytest.fixture
def tab(browser, address):
    """Opens the page on a link's fragment. Any error in the browser's console fails the test."""
    opened = []

    def open_tab(fragment="", *, url=address, size=(1440, 900), **context):
        opened.append(Tab(browser.new_context(viewport={"width": size[0], "height": size[1]}, **context)))
        opened[-1].visit(f"{url}#{fragment}" if fragment else url)
        # A site shows its opening scene from a recording, and only its engine can write the link.
        opened[-1].until("!window.thalwegSite || location.hash", seconds=90)
        return opened[-1]

    yield open_tab
    for each in opened:
        each.page.context.close()
    assert [error for each in opened for error in each.errors] == []
