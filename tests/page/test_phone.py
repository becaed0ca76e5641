"""The page by touch, on a small phone."""

import pytest
from playwright.sync_api import expect

VALLEY = "formula=x^2+10y^2&start=3,1&m=gd:rate=0.02&window=-4,4,-3,3"
UPRIGHT, SIDEWAYS = (360, 640), (844, 390)
WINDOW = "state.mapView.window"
# Whether a finger would reach it at its top and at its bottom.
IN_SIGHT = """(element) => {
    const { x, top, bottom, width } = element.getBoundingClientRect();
    return [top + 3, bottom - 3].every((y) => element.contains(document.elementFromPoint(x + width / 2, y)));
}"""


@pytest.fixture
def phone(tab):
    return lambda fragment, size=UPRIGHT: tab(fragment, size=size, has_touch=True, is_mobile=True)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_fingers_drag_the_start_pinch_and_pan_the_map_and_a_swipe_scrolls(phone):
    page = phone(VALLEY)
    page.until("document.querySelector('.map .graph').data")
    x, y = middle(page["start"])
    page.touch(((x, y), (x - 20, y + 60)))
    page.until("state.scene.start[1] < 0")
    assert page.read("scrollY") == 0

    (x, y), (left, right, *_) = middle(page["map"]), page.read(WINDOW)
    page.touch(((x - 110, y - 40), (x - 150, y - 40)), ((x - 30, y - 40), (x + 10, y - 40)))
    page.until(f"Math.abs(({WINDOW}[1] - {WINDOW}[0]) / {right - left} - 0.5) < 0.01")
    left = page.read(WINDOW)[0]
    page.touch(((x - 100, y - 40), (x, y - 40)))
    page.until(f"{WINDOW}[0] < {left - 1}")
    page.settle()

    scene = page.read("state.scene")
    page.touch(((x - 100, y + 60), (x - 100, y - 80)))
    page.until("scrollY > 50")
    assert page.read("state.scene") == scene


@pytest.mark.parametrize("size", [UPRIGHT, SIDEWAYS])
def test_the_map_stays_in_sight_beside_a_tapped_panel_a_challenges_slider_and_a_lesson(phone, size):
    page = phone(f"{VALLEY}&budget=200&locked=problem", size)
    page.until("document.fonts.status === 'loaded' && document.querySelector('.card')")
    page.page.locator("[data-panel=slice]").tap()
    for part in (page["map"], page.page.locator("#tabs"), page["slice"], page.page.locator(".transport")):
        assert part.evaluate(IN_SIGHT)
    assert size[1] - page.page.locator("#player").bounding_box()["y"] < 90

    slider = page.page.get_by_role("slider", name="rate")
    slider.evaluate("(slider) => slider.scrollIntoView({ block: 'center' })")
    x, y = middle(slider)
    page.touch(((x, y), (x + 20, y)))
    page.until("state.scene.methods[0].rate !== 0.02")
    for part in (page["map"], slider, page["challenge"].get_by_role("status")):
        assert part.evaluate(IN_SIGHT)

    page.page.evaluate("location.hash = 'lesson=rate'")
    page["lesson"].get_by_label("Page 3 of").tap()
    expect(page["lesson"]).to_contain_text("Predict")
    for part in (page["map"], page["lesson"].locator(".choices")):
        assert part.evaluate(IN_SIGHT)
    assert page.read("document.documentElement.scrollWidth") == size[0]
