"""What a slide looks like, measured on the canvas and in the layout."""

from itertools import combinations

from playwright.sync_api import expect

VALLEY = "formula=(1-x)^2+100(y-x^2)^2&start=-1.2,1&max_steps=60"
TWELVE = [
    "gd",
    "gd:rate=0.0005",
    "momentum",
    "nesterov",
    "adam",
    "rmsprop",
    "bfgs",
    "lbfgs",
    "newton",
    "cg",
    "trust_region",
    "nelder_mead",
]
# Each with how many labels it must have at least, and at most.
SCENES = [
    ("formula=x^2+10y^2&start=10,1&m=trust_region:solver=dogleg,radius=5", 4, 6),
    ("formula=x^2+25y^2&start=-8,1.5&m=gd:rate=0.035&m=momentum:rate=0.01&m=nesterov:rate=0.01&run=1&step=3", 3, 5),
    ("formula=1.5x^2+2xy+3y^2-2x+8y&start=-2,-2&m=cg&m=steepest&step=1", 5, 6),
    (VALLEY + "".join(f"&m={method}" for method in TWELVE), 12, 13),
]
# Draws the map again, and gives each text's box with the number of strong pixels that lay there before any label.
TEXTS = """() => {
    const { Labeller } = thalwegModules["js/draw/labels.js"];
    const sheet = [...document.querySelectorAll("[data-testid=map] canvas.sheet")].at(-1);
    const [pen, draw, texts] = [sheet.getContext("2d"), Labeller.prototype.draw, []];
    let pixels;
    Labeller.prototype.draw = function () {
        pixels = pen.getImageData(0, 0, sheet.width, sheet.height).data;
        draw.call(this);
    };
    pen.fillText = (text, x, y) => {
        const size = pen.measureText(text);
        const [left, right] = [x - size.actualBoundingBoxLeft, x + size.actualBoundingBoxRight];
        const [top, bottom] = [y - size.actualBoundingBoxAscent, y + size.actualBoundingBoxDescent];
        let covered = 0;
        for (let row = Math.ceil(top); row < bottom - 1; row++)
            for (let column = Math.ceil(left); column < right - 1; column++)
                covered += !(pixels[4 * (row * sheet.width + column) + 3] < 120);
        texts.push({ text, left, right, top, bottom, covered, colour: pen.fillStyle });
    };
    thalwegModules["js/state/store.js"].emit("frame");
    Labeller.prototype.draw = draw;
    delete pen.fillText;
    return texts;
}"""
CUT = """(panel) => {
    const box = panel.getBoundingClientRect();
    return [...panel.querySelectorAll(".work math")]
        .map((each) => each.getBoundingClientRect())
        .filter(({ right, bottom }) => right > box.right + 1 || bottom > box.bottom + 1).length;
}"""


def show(page, link):
    page.read("window.before = [state.runs[0], state.detail]")
    page.page.evaluate("(link) => { location.hash = link; }", f"{link}&embed=true")
    page.until("state.runs[0] !== before[0] && state.detail && state.detail !== before[1]")
    page.settle()


def resize(page, width, height):
    page.page.set_viewport_size({"width": width, "height": height})
    page.until(f"innerWidth === {width}")
    page.settle()


def apart(a, b):
    return a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_labels_cover_neither_paths_nor_each_other_and_a_method_keeps_its_colour(tab):
    page = tab("formula=x^2+y^2&start=1,1&m=gd&embed=true", size=(960, 540))
    colours = {}
    for link, least, most in SCENES:
        show(page, link)
        for size in ((390, 844), (960, 540)):
            resize(page, *size)
            texts = page.page.evaluate(TEXTS)
            assert least <= len(texts) <= most, (link, size, texts)
            assert [each["text"] for each in texts if each["covered"]] == [], (link, size)
            assert all(apart(a, b) for a, b in combinations(texts, 2)), (link, size)
        for each in texts:
            if each["text"] in ("Trust region", "Momentum", "Conjugate gradients"):
                assert colours.setdefault(each["text"], each["colour"]) == each["colour"]
    assert len(colours) == 3 and len({each["colour"] for each in texts}) >= 12
    expect(page.page.locator("#heading")).to_contain_text("α = 0.0005")


def test_the_opening_scene_unfolds_and_the_inspector_cuts_no_equation(tab):
    page = tab(size=(1280, 720))
    expect(page.page.locator(".summary")).to_contain_text("Conjugate gradients 2.")
    expect(page["stretched"]).to_have_count(0)
    page.page.keyboard.press("ArrowRight")
    expect(page["stretched"]).to_contain_text("a right angle")
    page.page.get_by_role("button", name="Inspector").click()
    lines = page["inspector"].locator(".line")
    expect(lines.first).to_be_visible()
    for size in ((1280, 720), (960, 540)):
        resize(page, *size)
        page.until("document.fonts.status === 'loaded'")
        seen = set()
        for _ in range(3):
            page.until(f"({CUT})(document.querySelector('[data-testid=inspector]')) === 0")
            seen |= set(lines.evaluate_all("(all) => all.flatMap((line, i) => (line.offsetHeight ? [i] : []))"))
            page["inspector"].locator(".more").dispatch_event("click")
        assert len(seen) == lines.count()
