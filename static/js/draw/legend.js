// The legend, for the names that have no clear place beside their paths.

import { OUTLINES, palette } from "./palette.js";

/** @import { Box } from "./geometry.js" */
/** @import { Ink } from "./ink.js" */
/** @import { Label } from "./labels.js" */
/** @typedef {{names: Label[], area: Box, size: number, key: string, choice: number}} Legend */

// In units of the text's size.
const [PAD, SAMPLE, LINE] = [0.4, 1.8, 1.25];
const SIZES = [0.92, 0.78];
/** Places as shares of the free room across and down: the corners first, and the middle last. */
const PLACES = Array.from({ length: 121 }, (_, i) => [1 - (i % 11) / 10, Math.floor(i / 11) / 10]).sort(
  (a, b) => inwardness(a) - inwardness(b),
);

/** @param {number[]} place */
function inwardness([x, y]) {
  const [across, down] = [Math.min(x, 1 - x), Math.min(y, 1 - y)];
  return across + down + 2 * Math.min(across, down);
}

/** Where a box of this size might stand, the best first. @param {Box} box @param {number} width @param {number} height @returns {Box[]} */
export function placesFor(box, width, height) {
  return PLACES.map(([across, down]) => {
    const left = box.left + 6 + across * (box.right - box.left - width - 12);
    const top = box.top + 6 + down * (box.bottom - box.top - height - 12);
    return { left, top, right: left + width, bottom: top + height };
  });
}

/**
 * One legend in a clear place, or several where there is none so large. Their places are marked in `ink`.
 * @param {Label[]} names @param {Ink} ink @param {(text: string) => number} measure at the usual size
 * @param {Map<string, number>} [habits] where each was in the last picture
 * @returns {Legend[]}
 */
export function legendsFor(names, ink, measure, habits) {
  if (names.length === 0) return [];
  const key = names.map(({ text }) => text).join("\n") + "\n";
  const widest = Math.max(...names.map(({ text }) => measure(text)));
  for (const share of SIZES) {
    const size = share * palette().textSize;
    const [width, height] = [share * widest + (2 * PAD + SAMPLE) * size, (2 * PAD + LINE * names.length) * size];
    const places = placesFor(ink.box, width, height);
    const choice = [habits?.get(key) ?? 0, ...places.keys()].find((each) => ink.under(places[each]) < Infinity);
    if (choice === undefined) continue;
    ink.cover(places[choice]);
    return [{ names, size, key, choice, area: places[choice] }];
  }
  const half = names.length >> 1;
  return half
    ? [names.slice(0, half), names.slice(half)].flatMap((some) => legendsFor(some, ink, measure, habits))
    : [];
}

/** @param {CanvasRenderingContext2D} pen @param {Legend} legend */
export function paintLegend(pen, { names, area, size }) {
  const { font, paper, rule } = palette();
  Object.assign(pen, { globalAlpha: 0.88, fillStyle: paper, strokeStyle: rule, lineWidth: 1 });
  pen.beginPath();
  pen.rect(area.left, area.top, area.right - area.left, area.bottom - area.top);
  pen.fill();
  Object.assign(pen, { globalAlpha: 1, textAlign: "left", font: `650 ${size}px ${font}` });
  pen.stroke();
  names.forEach(({ text, colour, marker = "circle" }, row) => {
    const [x, y] = [area.left + PAD * size, area.top + (PAD + LINE * (row + 0.5)) * size];
    pen.fillStyle = colour;
    pen.beginPath();
    pen.rect(x, y - size / 14, 1.4 * size, size / 7);
    pen.fill();
    pen.beginPath();
    for (const [u, v] of OUTLINES[marker]) pen.lineTo(x + size * (0.7 + 0.28 * u), y + 0.28 * size * v);
    pen.fill();
    pen.fillText(text, x + SAMPLE * size, y);
  });
}
