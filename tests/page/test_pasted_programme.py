PASTE = """(box, text) => {
    box.focus();
    box.select();
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def test_a_programme_that_is_pasted_in_lines_is_split_and_solved(tab):
    page = tab("formula=x^2%2By^2&start=1,1&m=sqp")
    page["formula"].evaluate(PASTE, "Maximize\n  3x + 2y\nSubject to:\n  x + y ≤ 4\n  -x + y ≤ 1\n  x, y ≥ 0\n")
    page.until("state.runs[0]?.verdict?.message.includes('maximum of 12')")
    assert page.read("state.scene.problem.constraints") == ["x + y <= 4", "-x + y <= 1", "x >= 0", "y >= 0"]
    assert page.read("state.scene.problem.formula") == "maximise 3x + 2y"
