from playwright.sync_api import expect

VALLEY = "formula=x^2+2y^2&start=3,1&m=gd:rate=0.1"


def test_a_student_pastes_iterates_and_a_matrix_and_the_address_keeps_them(tab):
    student = tab(f"{VALLEY}&m=given")
    page = student.page
    page.get_by_role("textbox", name="points").fill("[[3.   1.  ]\n [2.4  0.6 ]\n [1.92 0.48]]")
    expect(page.locator(".card .verdict").last).to_contain_text("Departs from Gradient descent in row 2, by 0.12")
    page.wait_for_url("**0.48**")

    page.evaluate("location.hash = 'kind=quadratic&condition=10&start=1,1&m=cg'")
    page.get_by_label("How the quadratic is given").select_option("text")
    page.get_by_role("button", name="Hilbert matrix").click()
    student.until("state.setup.dimension === 5")
    page.get_by_role("textbox", name="A", exact=True).fill("hilbert(8)")
    student.until("state.setup.dimension === 8")
    page.get_by_role("textbox", name="until").fill("1e-6")
    expect(page.locator(".card .verdict")).to_contain_text("within the tolerance")
    page.wait_for_url("**tolerance=1e-06**")
    expect(page.get_by_role("textbox", name="A", exact=True)).to_have_value("hilbert(8)")


def test_a_challenge_from_a_lesson_has_its_controls_and_no_sweep(tab):
    student = tab("lesson=rate&budget=40&panels=map,sweep")
    student.until("!state.scene.view.lesson")
    rate = student.page.get_by_role("textbox", name="rate").first
    rate.fill("")
    expect(rate).to_be_visible()
    student.until("state.runs[0].method.rate === 0.001")
    expect(student["sweep"]).to_have_count(0)
