"""The Copy link button and the Share dialog."""

import re
from html import unescape

from playwright.sync_api import expect

from hosting import Guest
from thalweg.exports.qr import EASY_BYTES, MOST_BYTES, QrRequest
from thalweg.protocol.request import replies
from thalweg.scene.link import read_link

VALLEY = "formula=x^2+10y^2&start=-4,1.5&m=gd:rate=0.05"
CLIPBOARD = ["clipboard-read", "clipboard-write"]


def code_of(address):
    return replies(QrRequest(address=address))[0]


def share(page):
    page.get_by_role("button", name="Share", exact=True).click()
    return page.get_by_role("dialog", name="Share")


def copied(dialog, button):
    dialog.get_by_role("button", name=button).click()
    expect(dialog.get_by_role("status")).to_have_text("Copied.")
    return dialog.page.evaluate("navigator.clipboard.readText()")


def test_a_code_is_called_dense_and_then_refused_as_the_link_grows():
    codes = [code_of("x" * size) for size in (EASY_BYTES, EASY_BYTES + 1, MOST_BYTES, MOST_BYTES + 1)]
    assert [(bool(code.image), code.dense) for code in codes] == [
        (True, False),
        (True, True),
        (True, True),
        (False, True),
    ]


def test_a_link_is_copied_in_one_click_and_reaches_a_room_as_homework(tab, server):
    lecturer = tab(VALLEY, size=(960, 540), permissions=CLIPBOARD)
    page = lecturer.page
    # As on a page that is served over plain HTTP.
    page.evaluate("navigator.clipboard.writeText = null")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#notices")).to_contain_text("copied")
    assert read_link(page.evaluate("navigator.clipboard.readText()")).start == (-4, 1.5)

    dialog = share(page)
    expect(dialog).to_contain_text("Only this computer can open this link")
    expect(dialog).to_contain_text(f"thalweg serve --host 0.0.0.0 --port {server.port}")
    expect(lecturer["qr"]).to_be_hidden()
    dialog.get_by_label("address on the network").fill("lectern.example")
    dialog.get_by_text("Homework challenge").click()
    dialog.get_by_label("Gradients allowed").fill("40")
    link = copied(dialog, "Copy link")
    assert link.startswith(f"http://lectern.example:{server.port}/#")
    view = read_link(link).view
    assert (view.budget, view.locked, view.embed) == (40, ("problem", "start"), False)
    assert lecturer.read("state.scene.view.locked") == []

    expect(lecturer["qr"].get_by_role("img")).to_have_attribute("src", code_of(link).image)
    lecturer["qr"].get_by_role("button").click()
    assert page.get_by_role("dialog", name="Scan").get_by_role("img").bounding_box()["height"] > 450

    page.keyboard.press("Escape")
    dialog.get_by_label("address on the network").fill(f"https://lectern.example/{'long/' * 300}")
    expect(lecturer["qr"]).to_contain_text("too long for a QR code")


def test_the_snippet_and_its_preview_follow_the_choices(tab):
    lecturer = tab(VALLEY, permissions=CLIPBOARD)
    dialog = share(lecturer.page)
    dialog.get_by_label("Language").select_option("en")
    dialog.get_by_role("button", name="Embed in a slide").click()
    dialog.get_by_label("Convergence").check()
    dialog.get_by_label("Titles").uncheck()
    dialog.get_by_label("Theme").select_option("dark")
    dialog.get_by_label("Starting step").fill("3")
    preview = Guest(dialog.locator("iframe[src*='language=en']"))
    preview.until("state.scene.view.step === 3")
    expect(preview["convergence"]).to_be_visible()
    expect(preview.page.locator("html")).to_have_css("color-scheme", "dark")

    dialog.get_by_label("Autoplay").check()
    preview.until("state.playing")
    source = re.fullmatch(r'<iframe src="([^"]+)".*></iframe>', copied(dialog, "Copy iframe"))[1]
    view = read_link(unescape(source)).view
    assert (view.embed, view.panels, view.controls) == (True, ("map", "convergence"), ("player", "caption"))
    assert (view.theme, view.language, view.step, view.autoplay) == ("dark", "en", 3, True)

    dialog.get_by_role("button", name="Close").click()
    expect(lecturer.page.locator("iframe")).to_have_count(0)
    assert lecturer.read("[state.scene.view.embed, state.scene.view.panels]") == [False, ["map"]]
