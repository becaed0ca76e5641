// Typeset maths as sharp images. SVG has no MathML of its own, and editors do not draw a foreign object.

import { h } from "../../dom.js";
import { image, placed, tag } from "./markup.js";
import { drawing, rasterised } from "./raster.js";

const SCALE = 5;
// Italics and radicals reach outside their box.
const MARGIN = 4;

/** What its parts cover. In Firefox the box of `math` itself is only one line high. @param {Element} math */
function extent(math) {
  const boxes = [...math.querySelectorAll("*")].map((part) => part.getBoundingClientRect()).filter((box) => box.width);
  if (boxes.length === 0) return math.getBoundingClientRect();
  const [x, y] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
  return new DOMRect(x, y, right - x, bottom - y);
}

/** @param {MathMLElement} math */
export async function formulaImage(math) {
  const { x, y } = extent(math);
  const copy = /** @type {MathMLElement} */ (math.cloneNode(true));
  const copies = [copy, ...copy.querySelectorAll("*")];
  [math, ...math.querySelectorAll("*")].forEach((part, index) => {
    const { color, fontFamily, fontSize, padding } = getComputedStyle(part);
    const { style } = /** @type {MathMLElement} */ (copies[index]);
    if (part.localName === "mtd") style.padding = padding;
    if (part === math) Object.assign(style, { color, fontFamily, fontSize });
  });
  // Browsers differ in where they put a formula within its line, so the copy is laid out once to see.
  const line = h("div", { style: "all: initial; position: fixed; top: 0; left: 0; width: max-content" }, copy);
  document.body.append(line);
  const [drawn, origin] = [extent(copy), line.getBoundingClientRect()];
  line.remove();
  Object.assign(line.style, {
    position: "absolute",
    left: `${MARGIN + origin.x - drawn.x}px`,
    top: `${MARGIN + origin.y - drawn.y}px`,
  });
  const box = new DOMRect(0, 0, Math.ceil(drawn.width) + 2 * MARGIN, Math.ceil(drawn.height) + 2 * MARGIN);
  const alone = await drawing(tag("foreignObject", placed(box), new XMLSerializer().serializeToString(line)), box);
  return image((await rasterised(alone, SCALE)).toDataURL(), { ...placed(box), x: x - MARGIN, y: y - MARGIN });
}
