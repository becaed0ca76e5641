import os

import pytest
from playwright.sync_api import expect

from serving import Server
from thalweg.course.files import FOLDER_VARIABLE, lesson_files
from thalweg.scene.link import write_link

SLIDE = (960, 540)
VALLEY = "formula=x^2+2y^2&start=3,1&m=gd:rate=0.01"
RUN_INPUTS = "JSON.stringify([state.scene.problem, state.scene.start, state.scene.methods, state.scene.stop])"


def page_link(name, index):
    return write_link(lesson_files()[name].pages()[index].scene)


@pytest.mark.both_transports
def test_a_student_predicts_sees_and_tries_and_the_address_keeps_the_place(tab):
    student = tab(size=SLIDE)
    page, lesson = student.page, student["lesson"]
    page.get_by_role("button", name="Lessons").click()
    page.get_by_role("button", name="How large a step?").click()
    lesson.get_by_role("button", name="Next").click()
    expect(lesson).to_contain_text("108 steps")
    page.keyboard.press("PageDown")
    page.wait_for_url("**beat=2")
    assert student.read("state.scene.methods[0].rate") == 0.08
    lesson.get_by_role("button", name="It arrives sooner still").click()
    expect(lesson).to_contain_text("Not quite. It is: It bounces for ever")
    page.wait_for_url("**beat=3")
    page.go_back()
    lesson.get_by_role("button", name="It bounces for ever").click()
    expect(lesson).to_contain_text("Right:")
    lesson.get_by_role("textbox", name="rate").fill("0.11")
    expect(lesson).to_contain_text("Ran away")
    page.wait_for_url("**rate=0.11*")
    page.reload()
    expect(lesson.get_by_role("textbox", name="rate")).to_have_value("0.11")
    page.get_by_role("button", name="中文").click()
    expect(lesson).to_contain_text("学习率的上限")
    lesson.locator(".next").click()
    expect(lesson).to_contain_text("步长完美就够了吗")


def test_a_familys_size_is_changed_within_the_lesson_on_a_phone(tab):
    student = tab(page_link("eigenvalues", 2), size=(390, 760))
    student["lesson"].get_by_role("textbox", name="dimension").fill("1000")
    student.until("state.setup.dimension === 1000")
    student.settle()
    expect(student["lesson"]).to_contain_text("in 5 steps")
    assert student.page.evaluate("document.documentElement.scrollWidth") == 390


def test_another_function_leaves_the_lesson(tab):
    student = tab(page_link("rate", 0))
    expect(student["lesson"]).to_be_visible()
    student.read("thalwegModules['js/controls/problem/gallery.js'].openGallery()")
    student.page.get_by_role("button", name="Himmelblau").click()
    expect(student["formula"]).to_be_visible()
    student.page.wait_for_url(lambda url: "lesson=" not in url)
    student.page.evaluate("(link) => (location.hash = link)", page_link("rate", 1))
    expect(student["lesson"]).to_contain_text("108 steps")
    student.page.locator(".presets button").nth(1).click()
    expect(student["lesson"]).to_be_hidden()


def test_the_gallery_brings_constraints_with_their_methods_and_takes_both_away(tab):
    student = tab(VALLEY)
    for name, count, methods in (("Linear programme", 5, "active_set,barrier"), ("Himmelblau", 0, "gd,cg")):
        student.page.get_by_role("button", name="Gallery").click()
        student.page.get_by_role("button", name=name).click()
        student.until(f"state.setup.constraints.length === {count}")
        student.until(f"String(state.scene.methods.map((each) => each.method)) === '{methods}'")


def test_a_link_to_a_lesson_that_is_not_there_keeps_its_scene(tab):
    student = tab(f"{VALLEY}&lesson=gone")
    expect(student.page.locator("#notices")).to_contain_text("no lesson “gone”")
    expect(student["formula"]).to_have_value("x^2+2y^2")


def test_a_lecturers_text_stays_text_and_a_broken_file_is_named(tab, tmp_path):
    (tmp_path / "own.toml").write_text(
        f"title.en = '<i>Mine</i>'\nscene = '{VALLEY}&budget=9&locked=start'\n"
        "[[beats]]\ntext.en = '<b>bold</b> $\\text{<u>x</u>}$'\n"
        "[[beats]]\ntext.en = 'Elsewhere'\nscene = 'start=1,1'\n"
    )
    (tmp_path / "broken.toml").write_text("title = ")
    with Server(env=os.environ | {FOLDER_VARIABLE: str(tmp_path)}) as server:
        student = tab(url=server.url)
        student.page.get_by_role("button", name="Lessons").click()
        expect(student.page.get_by_role("dialog")).to_contain_text("broken.toml: Invalid value")
        student.page.get_by_role("button", name="<i>Mine</i>").click()
        expect(student["lesson"]).to_contain_text("<b>bold</b>")
        expect(student["lesson"].locator(".page :is(b, u)")).to_have_count(0)
        # A lesson's own locks do not hold its pages shut.
        student["lesson"].get_by_role("button", name="Next").click()
        expect(student["lesson"]).to_contain_text("Elsewhere")
        student.page.goto("about:blank")


@pytest.mark.both_transports
def test_a_challenge_says_when_it_is_met_also_in_a_slide(tab):
    student = tab(f"{VALLEY}&budget=40&locked=problem,start,methods&embed=true&controls=settings", size=SLIDE)
    expect(student["challenge"]).to_contain_text("within 40 gradients")
    rate = student.page.get_by_role("textbox", name="rate")
    for value, status in (("0.1", "Not yet: Gradient descent spends"), ("0.33", "Met!"), ("0.6", "no run reaches")):
        rate.fill(value)
        expect(student["challenge"]).to_contain_text(status)


def test_what_is_locked_stays_as_it_is_by_every_route(tab):
    student = tab(f"{VALLEY}&budget=40&locked=problem,start,methods,options,stop&panels=map,sweep")
    page = student.page
    student.settle()
    before = student.read(RUN_INPUTS)
    expect(student["challenge"]).to_contain_text("Locked: the function, the start")
    assert page.locator("#side :is(input, select):not([inert]), .presets button:not([inert])").count() == 0

    student.drag(student["start"], 40, 40)
    student["start"].press("ArrowUp")
    student["sweep"].locator("canvas.sheet").last.click(force=True)
    expect(page.locator("#notices")).to_contain_text("This is locked: their options.")
    # Even a control that was not switched off gets nowhere.
    page.evaluate("thalwegModules['js/state/store.js'].on(['open'], () => performance.mark('open'))")
    page.locator(".presets button").nth(2).dispatch_event("click")
    student.until("performance.getEntriesByName('open').length === 1")
    page.locator("#side .quiet", has_text="Gallery").dispatch_event("click")
    page.get_by_role("button", name="Himmelblau").click()
    student.until("performance.getEntriesByName('open').length === 2")
    student.settle()
    assert student.read(RUN_INPUTS) == before

    page.evaluate("location.hash = 'formula=x^4+y^2&start=1,1&m=cg'")
    expect(student["challenge"]).to_be_hidden()
    expect(page.locator("[inert]")).to_have_count(0)


def test_locked_options_leave_the_choice_of_methods_free(tab):
    student = tab(f"{VALLEY}&budget=3&locked=options")
    student.page.get_by_label("Add a method").select_option("newton")
    expect(student["challenge"]).to_contain_text("Met! Newton spends 3.")
    expect(student.page.get_by_label("safeguard")).to_have_attribute("inert", "")
