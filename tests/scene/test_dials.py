import pytest

import thalweg
from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.setup import OpenRequest
from thalweg.protocol.request import replies
from thalweg.scene.dials import PageDial
from thalweg.scene.link import read_link, write_link

LINK = "formula=x^2+a*y^2&start=3,1&m=cg&m=gd&m=momentum&dials="


@pytest.mark.parametrize(
    ("text", "dial"),
    [
        ("a", PageDial("parameter", "a", 0, None)),
        ("rate", PageDial("method", "rate", 1, None)),
        ("2.rate:0.01:1e-1", PageDial("method", "rate", 2, (0.01, 0.1))),
    ],
)
def test_a_dial_finds_what_it_turns_and_survives_a_link(text, dial):
    assert replies(OpenRequest(link=write_link(read_link(LINK + text))))[-1].dials == [dial]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rte", "Did you mean “rate”"),
        ("0.rate", "No parameter or option"),
        ("9.rate", "No parameter or option"),
        ("label", "No parameter or option"),
        ("rate:1", "Write a dial as"),
        ("rate:2:1", "rising order"),
        ("a,rate,momentum", "room for two"),
    ],
)
def test_a_dial_that_turns_nothing_is_refused(text, words):
    with pytest.raises(thalweg.InputError, match=words) as refusal:
        read_link(LINK + text)
    assert refusal.value.field == "view.dials"


def test_a_dial_goes_with_its_parameter():
    setup = replies(AdaptRequest(scene=read_link(LINK + "a,rate"), problem={"formula": "x^2+y^2"}))[0]
    assert setup.scene.view.dials == read_link(setup.link).view.dials == ("rate",)
