// A run's colour and shape, for use beside its name.

import { glyph } from "../dom.js";
import { OUTLINES, RUN_COLOURS, runStyle } from "../draw/palette.js";

/** @param {number} index */
export function runColour(index) {
  return `var(--run-${index % RUN_COLOURS})`;
}

/** @param {number} index */
export function swatch(index) {
  const corners = OUTLINES[runStyle(index).marker].map(([x, y]) => `${12 + 8 * x} ${12 + 8 * y}`);
  const element = glyph(`M${corners.join("L")}z`, "swatch");
  element.style.fill = runColour(index);
  return element;
}
