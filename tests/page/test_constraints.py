import re

from playwright.sync_api import expect

from thalweg.scene.link import write_link
from thalweg.scene.scene import read_scene

TEXTS = "state.scene.problem.constraints"


def link(*constraints, **view):
    problem = {"formula": "(x-2)^2 + (y-2)^2", "constraints": constraints}
    view = {"window": (-3, 3, -3, 3), "step": 50, **view}
    return write_link(read_scene({"problem": problem, "start": (-1, -1), "methods": ["sqp"], "view": view}))


def ends_at(page, condition):
    page.until(f"state.runs[0].verdict && (([x, y]) => {condition})(state.runs[0].points.at(-1))")


def test_constraints_are_typed_refused_beside_their_box_and_removed(tab):
    page = tab(link(panels=("map", "inspector")))
    page["constraint-0"].fill("x + y <= a")
    ends_at(page, "Math.hypot(x - 0.5, y - 0.5) < 1e-6")
    expect(page.page.locator(".conditions")).to_contain_text("λ1=3")
    expect(page.page.locator(".parameters .field")).to_have_count(1)
    page["constraint-1"].fill("log(x) <= 1")
    expect(page.page.locator("#constraint-1-fault")).to_contain_text("no value at the start")
    assert page.read(TEXTS) == ["x + y <= a"]
    page.page.get_by_label("Remove constraint 1").press("Enter")
    ends_at(page, "Math.hypot(x - 2, y - 2) < 1e-6")
    expect(page["constraint-0"]).to_be_focused()
    expect(page["constraint-0"]).to_have_value("")


def test_an_edge_is_moved_turned_and_drawn(tab):
    page = tab(link("-2 <= x <= 1"), has_touch=True)
    move, turn = (page["edge"].nth(1).locator(name) for name in (".move", ".turn"))
    page.drag(move, -60, 0, steps=2)
    page.settle()
    bound = float(re.fullmatch(r"-2 <= x; x <= (0\.\d\d?)", page.read(TEXTS)[0])[1])
    ends_at(page, f"Math.hypot(x - {bound}, y - 2) < 1e-6")

    turn.press("Shift+ArrowRight")
    page.until(f"{TEXTS}[0].includes('y')")
    slope, bound = map(float, re.fullmatch(r"-2 <= x; x - (0\.\d\d?)y <= (\S+)", page.read(TEXTS)[0]).groups())
    ends_at(page, f"Math.abs(x - {slope} * y - ({bound})) < 1e-6")

    page.page.get_by_label("Draw a straight edge").click()
    box = page["map"].bounding_box()
    y = box["y"] + box["height"] / 2 - 60
    # It begins on the first edge, which must not take the stroke for a drag.
    first = page["edge"].first.locator(".move").bounding_box()
    x = first["x"] + first["width"] / 2
    page.touch(((x, y), (x + 90, y + 1)), steps=2)
    page.until(f"{TEXTS}.length === 2")
    bound = float(re.fullmatch(r"y <= (0\.\d\d?)", page.read(TEXTS)[1])[1])
    ends_at(page, f"Math.abs(y - {bound}) < 1e-6")
