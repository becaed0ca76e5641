// The runs as figures, with the part still to come drawn lighter.

import { currentRow } from "../state/playback.js";
import { followsRuns, projected } from "../state/projection.js";
import { revealedPart } from "../state/reveal.js";
import { runNames } from "../state/runs.js";
import { focus, state } from "../state/store.js";
import { show, t } from "../text.js";
import { runStyle } from "./palette.js";

/** @import { Run } from "../state/runs.js" */
/** @import { Figure } from "./painter.js" */

/** A point of the problem on the map's plane. @param {number[]} point */
export function onPlane(point) {
  const { cut } = state.setup;
  return cut
    ? cut.basis.map((axis) => axis.reduce((sum, weight, i) => sum + weight * (point[i] - cut.origin[i]), 0))
    : point;
}

/** Where a run's row lies on the map's plane. @param {Run} run @param {number} row */
export function placeOf(run, row) {
  return followsRuns() ? projected(state.runs.indexOf(run), row).place : onPlane(run.points[row]);
}

/**
 * A way to lay a run's rows out as x, y, x, y, … that is worked out once for each run.
 * @param {(run: Run, row: number) => number[]} place
 */
export function layout(place) {
  /** @type {WeakMap<Run, Float64Array>} */
  const done = new WeakMap();
  return (/** @type {Run} */ run) => {
    let xy = done.get(run);
    if (!xy) {
      done.set(run, (xy = new Float64Array(2 * run.values.length)));
      for (let row = 0; row < run.values.length; row++) {
        const spot = place(run, row);
        xy[2 * row] = spot[0];
        xy[2 * row + 1] = spot[1];
      }
    }
    return xy;
  };
}

/** @param {Run} run @param {string} name @param {number} row */
function describe(run, name, row) {
  const { variables } = state.setup;
  const place = variables.map((variable, i) => `${variable} = ${show(run.points[row][i], 7)}`);
  const measures = [`f = ${show(run.values[row], 7)}`, `‖g‖ = ${show(run.slopes[row])}`];
  const { distance } = projected(state.runs.indexOf(run), row);
  if (distance >= 0) measures.push(t("{distance} off the plane", { distance: show(distance) }));
  return [t("{name}, step {row}", { name, row }), ...place, ...measures].join("\n");
}

/**
 * @param {(run: Run, index: number) => Float64Array} place
 * @param {{named?: (run: number) => boolean, faint?: boolean, focused?: boolean}} [how] `faint` lets what is drawn on
 * top stand out, and `focused` the run in focus
 * @returns {{lines: Figure[], heads: Figure[]}} the paths, and a marker on each at the player's row
 */
export function pathFigures(place, { named = () => true, faint = false, focused = false } = {}) {
  const names = runNames();
  const order = [...state.runs.keys()].sort((a, b) => Number(a === focus()) - Number(b === focus()));
  const parts = order.map((index) => {
    const run = state.runs[index];
    const xy = place(run, index);
    const last = xy.length / 2 - 1;
    const seen = revealedPart(run, xy);
    const row = Math.min(state.scene.view.intro ? last : currentRow(), seen.length / 2 - 1);
    const between = (/** @type {number} */ i) =>
      xy[i] + (row < last && state.phase ? state.phase * (xy[i + 2] - xy[i]) : 0);
    const head = [between(2 * row), between(2 * row + 1)];
    const style = runStyle(index);
    const behind = focused && index !== focus();
    // A long path is mostly a dense scribble, which a thin line shows better and a browser draws faster.
    const width = last > 1500 ? 1 : behind ? 1.4 : 2;
    const alpha = state.playing ? 0.22 : faint ? 0.4 : behind ? 0.6 : 0.72;
    const hover = (/** @type {number} */ at) => describe(run, names[index], at);
    const label = named(index) ? names[index] : "";
    return {
      lines: [
        { xy: seen, ...style, width, size: 2.7, alpha, exit: true, label, rank: index, bold: true, hover },
        {
          xy: xy.subarray(0, 2 * row + 2),
          ...style,
          width: width + (last > 1500 ? 0 : 0.5),
          size: 3,
          alpha: faint ? 0.5 : behind ? 0.8 : 1,
        },
        { xy: [xy[2 * row], xy[2 * row + 1], ...head], colour: style.colour, width: width + 0.5 },
      ],
      head: { xy: head, ...style, size: index === focus() ? 6 : 5, halo: true },
    };
  });
  return { lines: parts.flatMap((part) => part.lines), heads: parts.map((part) => part.head) };
}
