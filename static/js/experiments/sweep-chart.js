// A sweep as a curve of costs, with its failures in a strip above.

import { optionName } from "../state/options.js";
import { show, t } from "../text.js";
import { ENDINGS, EVERY_ENDING } from "./endings.js";
import { logCount, rangeOf } from "./ranges.js";

/** @import { Setting, Sweep } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { palette } from "../draw/palette.js" */

// Failures have no cost to plot, so they stand in a strip of this share of the height, above the curve.
const STRIP = 0.12;

/** @param {Sweep} found @param {number} value */
export const placeOf = ({ option }, value) => (option.log ? Math.log10(value) : value);

/** @param {Sweep} found @param {Setting} setting */
export function describe({ option }, { value, ending, steps, cost }) {
  const parts = { option: optionName(option.name), value: show(value), steps, cost: show(cost, 5) };
  return ending === "arrived"
    ? t("{option} {value}: cost {cost}, at step {steps}", parts)
    : t("{option} {value}: {ending}", { ...parts, ending: ENDINGS[ending].name() });
}

/** @param {Sweep} found @param {string} colour @param {ReturnType<typeof palette>} colours */
export function sweepChart(found, colour, colours) {
  const { settings, option } = found;
  const at = (/** @type {Setting} */ setting) => placeOf(found, setting.value);
  const costs = settings.filter((each) => each.ending === "arrived").map((each) => logCount(each.cost));
  const [bottom, ceiling] = rangeOf(costs, 0.6, 0.1);
  const top = ceiling + STRIP * (ceiling - bottom);
  const window = [...rangeOf([placeOf(found, option.low), placeOf(found, option.high)], 0, 0.03), bottom, top];
  const xy = settings.flatMap((each) => [at(each), each.ending === "arrived" ? logCount(each.cost) : NaN]);
  const hover = (/** @type {number} */ index) => describe(found, settings[index]);
  const curve = { xy, colour, marker: ENDINGS.arrived.marker, size: 2.4, hover };
  /** @type {Figure[]} */
  const figures = [];
  const entries = costs.length ? [{ text: ENDINGS.arrived.name(), colour, marker: curve.marker }] : [];
  for (const ending of EVERY_ENDING.filter((each) => each !== "arrived")) {
    const failed = settings.filter((each) => each.ending === ending);
    if (failed.length === 0) continue;
    const { name, ...shape } = ENDINGS[ending];
    const style = { ...shape, colour: ending === "limit" ? colours.muted : colours.ink };
    // Each value shades the stretch that is nearer to it than to its neighbours.
    const band = failed.flatMap((each) => {
      const index = settings.indexOf(each);
      const [left, right] = [-1, 1].map((side) => (at(each) + at(settings[index + side] ?? each)) / 2);
      return [left, bottom, left, top, right, top, right, bottom];
    });
    const marks = failed.flatMap((each) => [at(each), (ceiling + top) / 2]);
    figures.push({ xy: band, colour: style.colour, fill: ending === "limit" ? 0.05 : 0.11 });
    figures.push({ xy: marks, ...style, size: 3.6, hover: (index) => describe(found, failed[index]) });
    entries.push({ text: name(), ...style });
  }
  /** @type {Figure[]} */
  const edgeFigures = [];
  if (found.largest !== null) {
    const edge = placeOf(found, found.largest);
    const text = t("largest {option} that converges: {value}", {
      option: optionName(option.name),
      value: show(found.largest),
    });
    const style = { colour: colours.model, marker: /** @type {const} */ ("diamond") };
    const height = xy[2 * settings.findIndex((each) => each.value === found.largest) + 1];
    edgeFigures.push({ xy: [edge, bottom, edge, top], colour: style.colour, width: 1.6 });
    edgeFigures.push({ xy: [edge, height], ...style, size: 4.5, halo: true, label: show(found.largest) });
    entries.push({ text, ...style });
  }
  return { window, entries, figures: [...figures, { xy, colour, width: 2 }, curve, ...edgeFigures] };
}
