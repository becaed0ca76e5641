// The key under an experiment's chart.

import { fill, glyph, h } from "../dom.js";
import { OUTLINES } from "../draw/palette.js";
import { changeDetector } from "../memo.js";

/** @import { Marker } from "../draw/palette.js" */
/** @typedef {{text: string, colour: string, marker: Marker, hollow?: boolean}} Entry */

/** @param {Omit<Entry, "text">} style */
export function symbol({ colour, marker, hollow }) {
  const outline = (/** @type {number} */ size) =>
    `M${OUTLINES[marker].map(([x, y]) => `${12 + size * x} ${12 + size * y}`).join("L")}z`;
  const element = glyph(marker === "target" ? outline(7.5) + outline(1.5) : outline(7.5), "legend-symbol");
  Object.assign(element.style, hollow || marker === "target" ? { fill: "none", stroke: colour } : { fill: colour });
  return element;
}

export function legend() {
  const element = h("ul", { class: "legend" });
  const changed = changeDetector();
  /** @param {Entry[]} entries */
  function show(entries) {
    if (changed(JSON.stringify(entries))) fill(element, ...entries.map((each) => h("li", {}, symbol(each), each.text)));
  }
  return { element, show };
}
