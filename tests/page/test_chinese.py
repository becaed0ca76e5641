import html

import pytest
from playwright.sync_api import expect

from browsing import Tab
from hosting import Site
from thalweg.exports.replay import replay_html
from thalweg.scene.scene import read_scene

BOWL = "formula=x^2+10y^2&start=3,1&m=cg"
VERDICTS = {"zh": "经 2 步到达极小点 (0, 0)。", "en": "Reached a minimum at (0, 0) in 2 steps."}
TITLES = {"zh": "共轭梯度法", "en": "Conjugate gradients"}
TABS = {"zh": "地图", "en": "Map"}
PATIENCE = {"timeout": 30_000}


def expect_language(page, language):
    """The server's words, the catalogue's and the page's own."""
    expect(page.locator(".verdict").first).to_have_text(VERDICTS[language], **PATIENCE)
    expect(page.locator("#side .name").first).to_contain_text(TITLES[language])
    expect(page.locator("#tabs [data-panel=map]")).to_have_text(TABS[language])
    expect(page.locator("html")).to_have_attribute("lang", {"zh": "zh-Hans", "en": "en"}[language])


@pytest.fixture
def blank(browser):
    with browser.new_context(viewport={"width": 1100, "height": 620}) as context:
        opened = Tab(context)
        yield opened.page
    assert opened.errors == []


@pytest.mark.parametrize(("locale", "more"), [("zh-CN", ""), ("en-GB", "&language=zh")])
def test_the_browser_or_the_link_chooses_chinese(tab, locale, more):
    opened = tab(BOWL + more, locale=locale, size=(960, 540))
    expect_language(opened.page, "zh")
    assert opened.page.locator("#top").evaluate("(bar) => bar.scrollWidth") <= 960
    opened["formula"].fill("x^2 + (y")
    expect(opened.page.locator("#side")).to_contain_text("括号“(”没有闭合。", **PATIENCE)


def test_a_link_chooses_english_in_a_chinese_browser(tab):
    expect_language(tab(f"{BOWL}&language=en", locale="zh-CN").page, "en")


def test_english_loads_no_translation(tab):
    assert tab(BOWL).read("performance.getEntries().filter(({ name }) => name.includes('translations/')).length") == 0


def test_the_switch_keeps_the_scene_and_a_preset_keeps_the_language(tab):
    opened = tab(f"{BOWL}&step=1", size=(960, 540))
    assert opened.page.locator("#top").evaluate("(bar) => bar.scrollWidth") <= 960
    opened["language"].click()
    expect_language(opened.page, "zh")
    opened.until("location.hash.includes('language=zh') && state.scene.view.step === 1")
    opened.page.locator(".presets button").nth(3).click()
    opened.until("state.scene.methods[0].method === 'hessian_free' && state.scene.view.language === 'zh'")


def test_a_pasted_link_and_back_change_the_language(tab, server):
    opened = tab(BOWL)
    opened.page.goto(f"{server.url}#{BOWL}&language=zh")
    expect_language(opened.page, "zh")
    opened.page.go_back()
    expect_language(opened.page, "en")


def test_a_lesson_stays_open_in_the_other_language(tab):
    opened = tab()
    opened.page.locator(".course-button").click()
    opened.page.get_by_role("dialog").get_by_role("listitem").first.get_by_role("button").click()
    opened["lesson"].get_by_role("button", name="Next", exact=True).click()
    opened.until("state.scene.view.beat === 1")
    opened["language"].click()
    expect(opened["lesson"]).to_contain_text("第 1 课", **PATIENCE)
    assert opened.read("state.scene.view.beat") == 1


def test_the_switch_works_in_a_sandboxed_frame(blank, server):
    with Site(server.port) as site:
        site.body = f'<iframe sandbox="allow-scripts" src="{server.url}#{BOWL}" width="1000" height="560"></iframe>'
        blank.goto(site.url)
        inside = blank.frame_locator("iframe")
        inside.get_by_test_id("language").click()
        expect_language(inside, "zh")


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_replay_has_both_languages(blank, tmp_path, sandboxed):
    scene = {"problem": "x^2 + 10y^2", "start": [3, 1], "methods": ["cg"], "view": {"language": "zh"}}
    replay = replay_html(read_scene(scene))
    frame = f'<iframe sandbox="allow-scripts" width="1000" height="560" srcdoc="{html.escape(replay)}"></iframe>'
    path = tmp_path / "replay.html"
    path.write_text(f'<meta charset="utf-8">{frame}' if sandboxed else replay, encoding="utf-8")
    blank.context.set_offline(True)
    blank.goto(path.as_uri())
    page = blank.frame_locator("iframe") if sandboxed else blank
    expect_language(page, "zh")
    expect(page.locator("#player")).to_contain_text("第一个方向就是负梯度方向")
    page.get_by_test_id("language").click()
    expect_language(page, "en")
    expect(page.locator("#player")).to_contain_text("The first direction is straight downhill")
    assert page.locator("#notices").inner_text() == ""
