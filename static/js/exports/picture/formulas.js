// Typeset maths as sharp images. SVG has no MathML of its own, and editors do not draw a foreign object.

import { image, placed, tag } from "./markup.js";
import { drawing, rasterised } from "./raster.js";

const SCALE = 5;
// Italics and radicals reach outside their box.
const MARGIN = 4;

/** @param {MathMLElement} math */
export async function formulaImage(math) {
  const { x, y, width, height } = math.getBoundingClientRect();
  const copy = /** @type {MathMLElement} */ (math.cloneNode(true));
  const copies = [copy, ...copy.querySelectorAll("*")];
  [math, ...math.querySelectorAll("*")].forEach((part, index) => {
    const { color, fontFamily, fontSize, padding } = getComputedStyle(part);
    const { style } = /** @type {MathMLElement} */ (copies[index]);
    if (part.localName === "mtd") style.padding = padding;
    if (part === math) Object.assign(style, { color, fontFamily, fontSize, position: "absolute", top: 0, left: 0 });
  });
  const box = new DOMRect(0, 0, Math.ceil(width) + 2 * MARGIN, Math.ceil(height) + 2 * MARGIN);
  const frame = { ...placed(box), x: MARGIN, y: MARGIN, overflow: "visible" };
  const alone = await drawing(tag("foreignObject", frame, new XMLSerializer().serializeToString(copy)), box);
  return image((await rasterised(alone, SCALE)).toDataURL(), { ...placed(box), x: x - MARGIN, y: y - MARGIN });
}
