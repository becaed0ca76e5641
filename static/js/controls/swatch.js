// A run's colour and shape, for use beside its name.

import { glyph } from "../dom.js";
import { OUTLINES, colourNumber, runStyle } from "../draw/palette.js";

/** @param {number} index */
export function runColour(index) {
  return `var(--run-${colourNumber(index)})`;
}

/** @param {number} index */
export function swatch(index) {
  const corners = OUTLINES[runStyle(index).marker].map(([x, y]) => `${12 + 8 * x} ${12 + 8 * y}`);
  const element = glyph(`M${corners.join("L")}z`, "swatch");
  element.style.fill = runColour(index);
  return element;
}
