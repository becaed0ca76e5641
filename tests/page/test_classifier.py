TABLE = "size,weight,fruit\n1.5,2.1,fig\n1.7,2.4,fig\n5.2,9.5,pear\n5.6,8.7,pear\n9.1,3.3,lime\n8.8,3.9,lime"


def test_a_network_is_trained_on_spirals_and_then_on_a_pasted_table(tab):
    opened = tab("formula=x^2%2By^2&start=1,1&m=newton&max_steps=10")
    page = opened.page
    page.get_by_role("button", name="Network", exact=True).click()
    opened.until("state.scene.problem.kind === 'classifier'")
    opened.settle()
    assert opened.read("state.runs.map((run) => run.method.method)") == ["hessian_free", "adam", "sgd"]
    page.get_by_label("What to plot it against").select_option("epochs")
    opened.until("state.scene.view.against === 'epochs' && state.runs[2]?.epochs[7] === 1")

    page.get_by_label("dataset").select_option("table")
    opened["refusal"].get_by_text("The table is empty").wait_for()
    page.get_by_role("textbox", name="The table").fill(TABLE)
    opened["notes"].get_by_text("The class is column fruit: fig, lime, pear.").wait_for()
    page.get_by_label("dataset").select_option("moons")
    opened.until("state.setup.rows === 200")
    page.get_by_label("dataset").select_option("table")
    opened.until("state.setup.rows === 6")
