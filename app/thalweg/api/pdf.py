"""A picture's SVG as a PDF of one page, printed by the browser."""

import io
import re
from base64 import b64encode

from fontTools.subset import Subsetter
from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont
from playwright.sync_api import Page

from thalweg.core.static import STATIC

FAMILY = "Thalweg Text"
DATES = re.compile(rb"/(?:Creation|Mod)Date \(D:[^)]*\)")
# Outlined text would be printed in a Type 3 font, and be found twice by a search. A patch does as well as a halo.
PREPARE = """() => {
    const texts = [...document.querySelectorAll("text")];
    for (const halo of document.querySelectorAll("text[stroke]")) {
        const patch = document.createElementNS(halo.namespaceURI, "rect");
        const { x, y, width, height } = halo.getBBox();
        const place = { x, y: y + height / 8, width, height: 0.8 * height, rx: height / 4 };
        const ink = { fill: halo.getAttribute("stroke"), opacity: 0.6 * (halo.getAttribute("stroke-opacity") ?? 1) };
        for (const [name, value] of Object.entries({ ...place, ...ink })) patch.setAttribute(name, value);
        halo.replaceWith(patch);
    }
    for (const style of document.querySelectorAll("svg style")) style.remove();
    const { width, height } = document.querySelector("svg").getBoundingClientRect();
    const weights = texts.filter((text) => text.isConnected).map((text) => Number(getComputedStyle(text).fontWeight));
    return { width, height, weights, letters: texts.map((text) => text.textContent).join("") };
}"""


def printed(page: Page, svg: str) -> bytes:
    page.set_content(f'<!doctype html><title>Thalweg</title><body style="margin: 0; display: flex">{svg}')
    page.evaluate("document.fonts.ready")
    found = page.evaluate(PREPARE)
    font = _subset(found["letters"])
    page.add_style_tag(content="/**/" + "".join(_face(font, weight) for weight in sorted(set(found["weights"]))))
    page.evaluate("Promise.all([...document.fonts].map((face) => face.load()))")
    pdf = page.pdf(width=f"{found['width']}px", height=f"{found['height']}px", page_ranges="1")
    # Without its dates the same picture gives the same file. Blanks keep every offset in it right.
    return DATES.sub(lambda date: b" " * len(date[0]), pdf)


def _subset(letters: str) -> TTFont:
    font, subsetter = TTFont(STATIC / "fonts/text.woff2", recalcTimestamp=False), Subsetter()
    subsetter.populate(text=letters)
    subsetter.subset(font)
    font.flavor = None
    return font


def _face(font: TTFont, weight: int) -> str:
    """One weight alone. The browser would print a variable font as Type 3, which many publishers refuse."""
    place = {axis.axisTag: None for axis in font["fvar"].axes} | {"wght": weight}
    fixed, file = instantiateVariableFont(font, place), io.BytesIO()
    fixed["name"].setName(f"ThalwegText-{weight}", 6, 3, 1, 0x409)
    fixed.save(file)
    source = f"url(data:font/ttf;base64,{b64encode(file.getvalue()).decode()})"
    return f'@font-face {{ font-family: "{FAMILY}"; font-weight: {weight}; src: {source} }}'
