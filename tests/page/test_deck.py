"""A reveal.js deck beside a site, with no Thalweg process anywhere."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from hosting import Host, deck
from static_site import RECORDED, needs_site_extra

pytestmark = needs_site_extra

LECTURE = "formula=x^2+10y^2&start=-1.2,1&m=hessian_free&embed=true&controls=player,caption,settings"
# Each frame notes whether it has an engine, and how many of the others had one when it started its own.
COUNT_ENGINES = """Worker = class extends Worker {
    constructor(...given) {
        super(...given);
        window.others = Array.from(top).filter((frame) => frame.engine).length;
        window.engine = true;
    }
    terminate() {
        window.engine = false;
        super.terminate();
    }
}"""
ENGINES = "Array.from(window).flatMap((frame, index) => (frame.engine ? [index] : []))"
PATIENCE = {"timeout": 120_000}


def frame(link):
    return f'<iframe src="thalweg/#{link}" width="960" height="540" style="border: 0"></iframe>'


@pytest.fixture
def slides(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE["timeout"])
        context.add_init_script(COUNT_ENGINES)
        yield (opened := Host(context))
    assert opened.errors == []


def with_engine(slides, index):
    """Go to a slide, and wait until its own engine has written the link."""
    slides.page.evaluate(f"Reveal.slide({index})")
    guest = slides.guest(index)
    guest.until("location.hash.startsWith('#v=')", seconds=120)
    return guest


def test_in_a_deck_of_twenty_one_types_drags_and_steps_through_inner_cg(slides, static_site):
    earlier = len(static_site.requests())
    slides.page.goto(static_site.publish("lecture.html", deck(frame(LECTURE), *[frame(RECORDED)] * 19)))
    guest = with_engine(slides, 0)
    assert slides.page.evaluate(ENGINES) == [0]

    guest["formula"].fill("(1-x)^2+100(y-x^2)^2")
    guest.until("state.scene.problem.formula.includes('100')")
    guest.settle()
    start = guest.read("state.scene.start")
    slides.drag(guest.spot("start"), 30, 60, steps=3)
    guest.until(
        f"state.runs[0].points[0][1] < {start[1]} && state.runs[0].points[0].join() === state.scene.start.join()"
    )
    guest.settle()
    assert guest.read("state.runs[0].points.at(-1)") == pytest.approx([1, 1], abs=1e-6)
    for part in (1, 2):
        guest.page.locator(".inner button").last.dispatch_event("click")
        expect(guest.page.locator(".summary")).to_contain_text(f"Inner step {part}", **PATIENCE)

    # Two slides later it has given up its engine, and on the way back it has all that it had.
    scene = guest.read("state.scene")
    with_engine(slides, 1)
    with_engine(slides, 2)
    assert slides.page.evaluate(ENGINES) in ([1, 2], [2])
    slides.page.evaluate("Reveal.slide(0)")
    guest.until_inked("map")
    assert guest.read("state.scene") == scene
    guest["formula"].fill("(x-2)^2+y^2")
    guest.until("Math.abs(state.runs[0].points.at(-1)[0] - 2) < 1e-6", seconds=120)

    fetched = Counter(path for path in static_site.requests()[earlier:] if path.endswith(".bin"))
    assert len(fetched) >= 5 and set(fetched.values()) == {1}


def test_a_deck_laid_out_for_printing_draws_the_frames_that_nobody_has_seen(slides, static_site):
    links = [RECORDED, *(f"formula=x^2+{factor}y^2&start=2,1&m=gd&embed=true" for factor in (2, 3))]
    address = static_site.publish("handout.html", deck("One", "Two", *map(frame, links)))
    slides.page.goto(f"{address}?print-pdf")
    slides.page.wait_for_selector(".pdf-page")
    for index in range(len(links)):
        guest = slides.guest(index)
        guest.until("state.mapView?.levels.length && document.querySelector('.map .xtick')", seconds=120)
        guest.until_inked("map")
    slides.page.wait_for_function(f"{ENGINES}.length === 0")
    assert slides.page.evaluate("Array.from(window, (frame) => frame.others)") == [None, 0, 0]
