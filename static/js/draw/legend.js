// The legend, for the names that have no clear place beside their paths.

import { grown, overlap } from "./geometry.js";
import { OUTLINES, palette } from "./palette.js";

/** @import { Box } from "./geometry.js" */
/** @import { Ink } from "./ink.js" */
/** @import { Label } from "./labels.js" */
/** @typedef {{names: Label[], area: Box, size: number, key: string, choice: number}} Legend */

// In units of the text's size.
const [PAD, SAMPLE, LINE] = [0.4, 1.8, 1.25];
const SIZES = [0.92, 0.78];
// The share of a picture that a legend with no clear place may lie over.
const MOST_HIDDEN = 0.15;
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
 * One legend in a clear place, or several where there is none so large, or else one where it hides least.
 * Their places are marked in `ink`.
 * @param {Label[]} names @param {Ink} ink @param {(text: string) => number} measure at the usual size
 * @param {Map<string, number>} [habits] where each was in the last picture
 * @returns {Legend[]}
 */
export function legendsFor(names, ink, measure, habits) {
  if (names.length === 0) return [];
  /** Each legend that they could have at this size, the best first. @param {Label[]} some @param {number} share @returns {Legend[]} */
  function candidates(some, share) {
    const key = some.map(({ text }) => text).join("\n") + "\n";
    const widest = Math.max(...some.map(({ text }) => measure(text)));
    const size = share * palette().textSize;
    const [width, height] = [share * widest + (2 * PAD + SAMPLE) * size, (2 * PAD + LINE * some.length) * size];
    const places = placesFor(ink.box, width, height);
    const choices = [habits?.get(key) ?? 0, ...places.keys()];
    return choices.map((choice) => ({ names: some, size, key, choice, area: places[choice] }));
  }
  /** @type {Legend[]} */
  let legends = [];
  const isClear = (/** @type {Legend} */ { area }) =>
    ink.under(area) < Infinity && !legends.some((other) => overlap(grown(area, 3), other.area));
  /** @param {Label[]} some @returns {boolean} whether all of them found a place */
  function place(some) {
    for (const share of SIZES) {
      const found = candidates(some, share).find(isClear);
      if (found) return Boolean(legends.push(found));
    }
    const half = some.length >> 1;
    return half > 0 && place(some.slice(0, half)) && place(some.slice(half));
  }
  if (!place(names)) {
    const all = candidates(names, Math.min(...SIZES));
    const hidden = all.map(({ area }) => ink.hiddenBy(area));
    const whole = all[hidden.indexOf(Math.min(...hidden))];
    const { left, right, top, bottom } = whole.area;
    const share = ((right - left) * (bottom - top)) / ((ink.box.right - ink.box.left) * (ink.box.bottom - ink.box.top));
    if (share <= MOST_HIDDEN) legends = [whole];
  }
  for (const { area } of legends) ink.cover(area);
  return legends;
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
