"""What the page hands to other people holds only the columns that the model uses."""

import json
from html import unescape
from queue import Queue
from urllib.parse import unquote

from PIL import Image
from playwright.sync_api import expect

import thalweg
from hosting import Host, Site
from private_table import SCENE, TABLE, leaks
from thalweg.exports.qr import QrRequest
from thalweg.protocol.request import replies


def opened_from_a_file(tab):
    opened = tab(size=(960, 540))
    opened["export"].click()
    file = {"name": "scene.json", "mimeType": "application/json", "buffer": json.dumps(SCENE).encode()}
    opened.page.get_by_role("dialog", name="Export").locator("input[type=file]").set_input_files(file)
    opened.until("state.scene.problem.kind === 'fit'")
    opened.settle()
    return opened


def test_pictures_links_codes_and_embeds_leave_out_what_a_saved_scene_keeps(tab, tmp_path):
    opened = opened_from_a_file(tab)
    page = opened.page
    opened["export"].click()
    page.get_by_label("Panel", exact=True).select_option("panels")
    files = {}
    for kind in ("svg", "png", "gif", "json"):
        with page.expect_download(timeout=120_000) as download:
            opened[f"export-{kind}"].click()
        download.value.save_as(files.setdefault(kind, tmp_path / f"file.{kind}"))
    svg = files["svg"].read_text(encoding="utf-8")
    assert "hours" in svg and leaks(unquote(svg)) == []
    for kind in ("png", "gif"):
        with Image.open(files[kind]) as picture:
            picture.load()
            assert leaks(str(picture.info) + files[kind].read_bytes().decode("latin-1")) == []
    assert json.loads(files["json"].read_text(encoding="utf-8"))["problem"]["data"] == TABLE
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Share", exact=True).click()
    page.get_by_label("this computer's address").fill("192.168.1.20")
    opened.until("document.querySelector('[data-testid=shared]').value.includes('192.168.1.20')")
    link = opened["shared"].input_value()
    expect(opened["qr"].locator("img")).to_have_attribute("src", replies(QrRequest(address=link))[0].image)
    page.get_by_role("button", name="Embed in a slide").click()
    opened.until("document.querySelector('[data-testid=shared]').value.includes('<iframe')")
    for text in (link, unescape(opened["shared"].input_value()), page.url):
        assert "data=hours,score" in text and leaks(unquote(text)) == []


def test_a_host_page_is_told_nothing_of_the_table(browser, server):
    with Site(server.port) as site, browser.new_context() as context:
        host = Host(context)
        site.body = f'<iframe src="{server.url}#formula=x^2&start=1&m=gd&embed=true" width="800" height="450"></iframe>'
        host.page.goto(site.url)
        host.message("message.type === 'thalweg:ready'")
        answers = [host.command("scene", scene=SCENE), host.command("step", step=1), host.command("step", step=-1)]
        assert [each["type"] for each in answers] == ["thalweg:done", "thalweg:done", "thalweg:error"]
        assert leaks(json.dumps(host.page.evaluate("heard"))) == []


def test_the_tab_that_serve_opens_keeps_what_its_printed_address_leaves_out(tab, monkeypatch):
    addresses = Queue()
    monkeypatch.setattr("webbrowser.open", addresses.put)
    served = thalweg.serve(SCENE, port=0, block=False)
    try:
        opened = tab(url=addresses.get(timeout=30))
        opened.until("location.hash.includes('data=')")
        assert opened.read("state.scene.problem.data") == TABLE
        assert leaks(unquote(opened.page.url + served.address)) == []
        opened.page.close()
    finally:
        served.stop()
