from playwright.sync_api import expect

TABLE = "size,weight,fruit\n1.5,2.1,fig\n1.7,2.4,fig\n5.2,9.5,pear\n5.6,8.7,pear\n9.1,3.3,lime\n8.8,3.9,lime"


def test_a_network_is_trained_on_spirals_and_then_on_a_pasted_table(tab):
    opened = tab("kind=classifier&width=3&depth=1&m=sgd&max_steps=10&panels=convergence&measure=value")
    page = opened.page
    page.get_by_label("What to plot it against").select_option("epochs")
    opened.until("state.scene.view.against === 'epochs' && state.runs[0]?.epochs[7] === 1")

    page.get_by_label("dataset").select_option("table")
    opened["refusal"].get_by_text("The table is empty").wait_for()
    page.get_by_role("textbox", name="The table").fill(TABLE)
    opened["notes"].get_by_text("The class is column fruit: fig, lime, pear.").wait_for()
    page.get_by_label("dataset").select_option("moons")
    opened.until("state.setup.rows === 200")
    page.get_by_label("dataset").select_option("table")
    opened.until("state.setup.rows === 6")


def test_a_changed_network_trains_on_screen_beside_an_honest_map(tab):
    opened = tab("kind=classifier&dataset=moons&points=30&width=4&depth=1&m=lbfgs&m=sgd&max_steps=6&panels=data,map")
    expect(opened["score"]).to_contain_text("L-BFGS step 0")
    opened.page.get_by_role("textbox", name="width").fill("5")
    expect(opened["score"]).to_contain_text("step 6")
    opened.until("location.hash.includes('width=5')")
    expect(opened["map"]).to_contain_text("of the paths' variance")
    expect(opened["map"]).to_contain_text("It lies in the plane.")
    opened.page.get_by_label("Method to explain").select_option("1")
    expect(opened["map"]).to_contain_text("off the plane")

    opened.page.get_by_label("The map's plane").select_option("random")
    expect(opened["map"]).to_contain_text("random 1")
    opened.page.get_by_role("textbox", name="seeds").fill("3")
    opened.until("thalwegModules['js/state/seeds.js'].repeats().length === 2")
