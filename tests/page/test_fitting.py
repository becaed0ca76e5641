import json

import pytest
from playwright.sync_api import expect

LINE = "kind=fit&model=y=a*x+b&data=x,y%0A-1,0%0A0,2%0A1,2%0A2,4&start=-1,-1&panels=map,data"
GD = "&m=gd:rate=0.3"
LONG = "x,y\n" + "".join(f"{x / 2000},{x / 1000 + 1}\n" for x in range(4000))
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def points(page):
    return page["data"].locator(".data-points button")


def rows(page):
    return [[float(cell) for cell in line.split(",")] for line in page.read("state.scene.problem.data").split()[1:]]


def until_fitted(page, a, b):
    page.until(
        f"state.runs[0]?.verdict && Math.hypot(...state.runs[0].points.at(-1).map((x, i) => x - {[a, b]}[i])) < 1e-3"
    )


def test_a_line_fit_can_be_taught(tab):
    page = tab(size=(960, 540))
    page.page.get_by_role("group", name="Kind of function").get_by_text("Data").click()
    expect(page["data"]).to_contain_text("a = −1, b = −1, cost 9.25")
    expect(points(page)).to_have_count(4)
    page.page.keyboard.press("ArrowRight")
    expect(page["data"]).to_contain_text("a = 0.35, b = 0.05")
    page.page.keyboard.press("Home")
    page.settle()
    window, boxes = page.read("state.scene.view.window"), [each.bounding_box() for each in points(page).all()]

    # From (2, 4) down to the height of (−1, 0), and live: the button stays down.
    points(page).last.hover()
    page.page.mouse.down()
    page.page.mouse.move(boxes[3]["x"] + boxes[3]["width"] / 2, boxes[0]["y"] + boxes[0]["height"] / 2, steps=5)
    until_fitted(page, 0, 1)
    page.page.mouse.up()
    page.settle()
    assert (page.read("state.scene.view.window"), points(page).first.bounding_box()) == (window, boxes[0])

    page.page.keyboard.press("Delete")
    until_fitted(page, 1, 4 / 3)
    page["data"].locator(".plot").dblclick(position={"x": 120, "y": 30})
    page.page.keyboard.press("PageDown")
    page.page.keyboard.press("Shift+ArrowUp")
    page.until("!state.scene.problem.data.includes('-1,0\\n')")
    first, *kept, added = rows(page)
    assert (first[0], kept) == (-1, [[0, 2], [1, 2]])
    assert first[1] > 0.5
    assert added[1] > 3

    canvas = page["data"].locator("canvas").last
    page.settle()
    before = canvas.evaluate("canvas => canvas.toDataURL()")
    page.drag(page["start"], 60, -60)
    page.until(f"[...document.querySelectorAll('.data canvas')].at(-1).toDataURL() !== {before!r}")


def test_a_finger_drags_a_point_and_the_batch_is_lit(tab):
    page = tab(f"{LINE}{GD},batch_size=1", size=(390, 800), has_touch=True)
    expect(page["data"]).to_contain_text("batch, 1 of 4")
    box = points(page).last.bounding_box()
    touch = page.page.context.new_cdp_session(page.page)
    for kind, down in [("touchStart", 0), ("touchMove", 25), ("touchMove", 50)]:
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2 + down}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.until("!state.scene.problem.data.includes('2,4')")
    assert rows(page)[3][0] == 2
    assert rows(page)[3][1] < 4


def test_a_messy_table_is_mended_and_its_columns_are_chosen(tab):
    page = tab(f"{LINE}&m=newton")
    dialog, messy = page.page.get_by_role("dialog"), "Lab 3\nname;Time (s);Height (m)\nA;0;1,5\nB;1;lost\nC;2;5,5"
    page["edit-table"].click()
    page["table"].fill(messy)
    expect(dialog).to_contain_text("Skipped: Lab 3")
    expect(dialog.get_by_role("alert").filter(has_text="Line 4")).to_be_visible()
    page.page.keyboard.press("Escape")
    assert len(rows(page)) == 4
    page["edit-table"].click()
    expect(page["table"]).to_have_value(messy)
    dialog.get_by_role("button", name="Go to line 4").click()
    page.page.keyboard.insert_text("B;1;3,5")
    until_fitted(page, 2, 1.5)
    dialog.get_by_label("Column for x").select_option(label="Height (m)")
    until_fitted(page, 0.5, -0.75)

    dialog.get_by_label("Model").fill("Height = a*Time + b")
    page.until("state.scene.problem.model.startsWith('Height')")
    page.page.evaluate(DROP, ["other.tsv", "<b>u</b>\tv\n1\t1,250\n2\t2,250"])
    dialog.get_by_label("Decimal mark").select_option(",")
    dialog.get_by_role("button", name="Fit y = a*x + b instead").click()
    until_fitted(page, 1, 0.25)
    expect(page["data"]).to_contain_text("<b>u</b>")


def test_three_parameters_have_a_choice_of_planes(tab):
    page = tab(LINE + GD)
    page.page.get_by_role("combobox", name="Table").select_option("parabola")
    plane = page.page.get_by_role("combobox", name="The map's plane")
    plane.select_option("a,c")
    expect(page["map"]).to_contain_text("A slice at b =")
    page.drag(page["start"], 30, -30)
    a, b, c = page.read("state.scene.start")
    assert (a > -1, b, c > -1) == (True, 1, True)
    plane.select_option("path")
    expect(page["map"]).to_contain_text("of the paths' spread")


def test_a_long_table_travels_once_and_again_when_the_server_lacks_it(tab):
    page = tab(f"{LINE}&m=newton")
    # The route stands in for a server without the table, by spoiling the name in so many requests for runs.
    carriers, spoilt = [], []

    def relay(route):
        message = route.request.post_data
        kind = json.loads(message)["type"]
        if len(message) > len(LONG):
            carriers.append(kind)
        elif kind == "run" and spoilt:
            message = message.replace('{"table":"', '{"table":"' + spoilt.pop())
        route.continue_(post_data=message)

    page.page.route("**/api/ask", relay)
    # With no socket the page falls back to HTTP, where the route sees every message.
    page.page.add_init_script("WebSocket = class { constructor() { setTimeout(() => this.onclose()); } close() {} }")
    page.page.reload()
    expect(points(page)).to_have_count(4)
    page.page.evaluate(DROP, ["long.csv", LONG])
    until_fitted(page, 2, 1)
    expect(page["data"]).to_contain_text("of 4,000 rows")
    page.page.keyboard.press("Escape")
    page.settle()
    assert carriers == ["file", "keep"]

    # One miss is a restart. A second in a row is another replica, which gets the table inside the request.
    for misses, expected in [(1, ["keep"]), (2, ["keep", "run"])]:
        carriers.clear()
        spoilt += ["lost"] * misses
        page["start"].press("ArrowRight")
        page.until("state.runs[0].points[0][0] === state.scene.start[0]")
        page.settle()
        assert (carriers, page.read("state.fault")) == (expected, None)


@pytest.mark.both_transports
def test_a_dropped_table_is_fitted_from_a_start_that_follows_the_table_but_not_a_drag(tab):
    page = tab()
    page.page.get_by_role("group", name="Kind of function").get_by_text("Data").click()
    expect(points(page)).to_have_count(4)

    def drop(rows):
        page.page.evaluate(DROP, ["lab.csv", "x,y\n" + rows])
        page.until(f"state.scene.problem.data.includes({rows[:7]!r})")
        page.page.keyboard.press("Escape")
        page.settle()
        return page.read("state.runs.at(-1).points")

    start, *_, end = drop("2000,10\n2010,31\n2020,50\n")
    assert end == pytest.approx([2, -3989.6667])
    expect(page["data"]).to_contain_text("a = 2, b = −3990")
    page.drag(points(page).last, 0, 40)
    page.until("!state.scene.problem.data.includes('2020,50')")
    page.settle()
    assert page.read("state.runs[0].points[0]") == start
    chosen = drop("1,1e-09\n2,3e-09\n3,4e-09\n")[0]
    assert abs(chosen[0]) < 1e-8

    page["start"].press("ArrowRight")
    page.until(f"state.runs[0]?.points[0][0] > {chosen[0]}")
    page.page.get_by_role("button", name="Choose the start from the data").press("Enter")
    page.until(f"state.runs[0]?.points[0][0] === {chosen[0]}")


def test_a_question_takes_one_click_and_only_the_tab_keeps_the_whole_table(tab):
    page = tab(f"{LINE}&m=newton")
    sheet = "who,day,n\nann@example.org,01/02/2024,5\nbo@example.org,03/02/2024,9\ncy@example.org,04/02/2024,NA"
    page.page.evaluate(DROP, ["class.dat", sheet])
    page.page.get_by_role("button", name="day, month, year").click()
    until_fitted(page, 2, 5)
    page.page.keyboard.press("Escape")
    note = "x is “day”, in days from 2024-02-01; y is “n”. 2 rows were used. Left out: line 4 (a missing value)."
    expect(page["notes"]).to_have_text(note)
    page.until("location.hash.includes('2024-02-03')")
    address = page.page.url
    assert "example.org" not in address
    page.page.reload()
    expect(page["notes"]).to_have_text(note)
    assert page.read("state.scene.problem.data") == sheet
    until_fitted(tab(address.partition("#")[2]), 2, 5)


def test_a_question_that_a_typed_model_raises_is_answered_beside_it(tab):
    page = tab("kind=fit&model=v=k*s+b&data=s,v,a%0A1,3,5%0A2,5,4%0A4,9,7&m=newton")
    page["model"].fill("v = a*x + b")
    page.page.get_by_role("button", name="to find a, b").click()
    until_fitted(page, 2, 1)
    expect(page["notes"]).to_contain_text("x is “s”")
    expect(page.page.locator(".trouble")).to_be_hidden()
