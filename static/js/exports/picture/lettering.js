// The page's text as SVG, line by line as the browser has broken it.

import { escaped, paintOf, scratchPen, short, tag } from "./markup.js";
import { fontOf } from "./tracer.js";

/** @param {Text} node @returns {{text: string, box: DOMRect}[]} */
function linesOf(node) {
  const range = new Range();
  /** @param {number} from @param {number} to */
  const boxOf = (from, to) => {
    range.setStart(node, from);
    range.setEnd(node, to);
    return range.getBoundingClientRect();
  };
  const { data } = node;
  range.selectNodeContents(node);
  const starts = [0];
  if (range.getClientRects().length > 1) {
    let before = NaN;
    for (const { index, 0: letter } of data.matchAll(/\S/gu)) {
      const { top, height } = boxOf(index, index + letter.length);
      if (top > before + height / 2) starts.push(index);
      before = top;
    }
  }
  return starts.map((start, line) => {
    const whole = data.slice(start, starts[line + 1]);
    return { text: whole.trim(), box: boxOf(start + whole.search(/\S|$/), start + whole.trimEnd().length) };
  });
}

/** @param {Text} node @param {CSSStyleDeclaration} style of its parent */
export function lettering(node, style) {
  if (!node.data.trim()) return "";
  const pen = Object.assign(scratchPen(), {
    font: `${style.fontSize} ${style.fontFamily}`,
    textBaseline: "alphabetic",
  });
  const ascent = pen.measureText("x").fontBoundingBoxAscent;
  const look = { ...fontOf(style), ...paintOf("fill", style.color) };
  const upright = style.writingMode.startsWith("horizontal");
  // Anchored as it is aligned, it stays in place in an editor that has another font.
  const share = { center: 0.5, right: 1, end: 1 }[style.textAlign] ?? 0;
  const lines = linesOf(node).map(({ text, box }) => {
    const place = upright
      ? { x: box.left + share * box.width, y: box.top + ascent }
      : { transform: `translate(${short(box.left + ascent)} ${short(box.bottom - share * box.height)}) rotate(-90)` };
    return tag("text", { ...place, "text-anchor": [null, "middle", "end"][2 * share], ...look }, escaped(text));
  });
  return lines.join("");
}
