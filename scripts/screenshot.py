"""Takes the README's picture from a running server: python scripts/screenshot.py http://127.0.0.1:8000/"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 620}, device_scale_factor=1.5)
    page.goto(sys.argv[1])
    page.locator(".presets").get_by_text("Conjugate gradients").click()
    expect(page.get_by_test_id("stretched")).to_contain_text("69.5°")
    page.mouse.move(0, 0)
    page.wait_for_timeout(3000)  # For the axes and the fine landscape.
    page.screenshot(path=Path(__file__).parent.parent / "docs" / "conjugate.png")
