"""What an exported picture must not lose."""

from xml.etree import ElementTree

import numpy as np
from PIL import Image

# As WebKit may, it leaves an image's text blank for a while after the image is decoded.
LATE_FONTS = """(() => {
    const { decode } = HTMLImageElement.prototype, { drawImage } = CanvasRenderingContext2D.prototype;
    HTMLImageElement.prototype.decode = async function () {
        const svg = decodeURIComponent(escape(atob(this.src.split(",")[1])));
        const hidden = svg.replace("<style>", "<style>text, math { visibility: hidden }");
        this.blank = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(hidden)}` });
        await Promise.all([this, this.blank].map((each) => decode.call(each)));
        setTimeout(() => (this.blank = null), 50);
    };
    CanvasRenderingContext2D.prototype.drawImage = function (source, ...where) {
        drawImage.call(this, source.blank ?? source, ...where);
    };
})()"""


def saved(opened, kind):
    with opened.page.expect_download(timeout=60_000) as download:
        opened[f"export-{kind}"].press("Enter")
    return download.value.path()


def test_a_scrolled_table_keeps_its_headings_and_a_picture_waits_for_its_fonts(tab):
    opened = tab("formula=x^2+10y^2&start=-4,1.5&m=gd:rate=0.001&panels=inspector", size=(960, 540))
    opened.settle()
    opened.page.locator(".iterates").press("End")
    opened.until("state.detail?.row === 500 && document.querySelector('.iterates').scrollTop > 1000")
    opened["export"].press("Enter")
    texts = {each.text for each in ElementTree.parse(saved(opened, "svg")).iter("{http://www.w3.org/2000/svg}text")}
    assert {"step", "x", "y", "gradients", "500"} <= texts

    prompt = np.asarray(Image.open(saved(opened, "png")).convert("L"))
    opened.page.evaluate(LATE_FONTS)
    late = np.asarray(Image.open(saved(opened, "png")).convert("L"))
    assert (late < 128).sum() > 0.98 * (prompt < 128).sum() > 0
