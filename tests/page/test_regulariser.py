def test_the_weight_is_raised_until_a_coordinate_sticks_at_zero(tab):
    opened = tab("formula=(x-1)^2+2(y-0.1)^2&start=-1,1&m=proximal_gradient&panels=lasso_path")
    page = opened.page
    page.get_by_label("Regulariser", exact=True).select_option("l1")
    opened.until("state.runs[0]?.verdict?.message.includes('(0.9, 0.05)')")
    page.get_by_role("textbox", name="weight").fill("1")
    opened.until("state.runs[0]?.verdict?.message.includes('(0.5, 0)') && state.runs[0].points.at(-1)[1] === 0")
    opened["lasso_path"].get_by_text("Exactly 0 here: y.").wait_for()
    opened["lasso_path"].get_by_role("slider").press("End")
    opened["lasso_path"].get_by_text("Exactly 0 here: x, y.").wait_for()
    # A new formula keeps the regulariser.
    opened["formula"].fill("(x-3)^2+y^2")
    opened.until("location.hash.includes('x-3') && location.hash.includes('regulariser=l1:2.3')")
