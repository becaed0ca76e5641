import pytest

from thalweg import GradientDescent
from thalweg.editing.catalogue import catalogue


@pytest.mark.parametrize("schedule", ["constant", "step", "cosine"])
def test_the_form_shows_the_options_that_apply(tab, schedule):
    page = tab(f"formula=x^2%2By^2&start=1,1&m=gd:schedule={schedule}").page
    form = page.locator(".form", has_text="schedule").first
    method = GradientDescent(schedule=schedule)
    for option in ("period", "drop", "warmup", "batch_size"):
        assert (option.replace("_", " ") in form.text_content()) == method.applies(option, has_data=False)


def test_every_choice_in_a_form_has_a_title():
    offered = catalogue()
    schemas = [schema for method in offered.methods for schema in method.options.values()]
    for schema in [*schemas, *offered.problems["family"].values(), offered.problems["fit"]["loss"]]:
        for each in (schema, *schema.get("anyOf", ())):
            assert set(each.get("enum", ())) <= schema.get("titles", {}).keys()
