// Several seeds of a run: faint paths with their ends on the map, and a band in a chart.

import { memo } from "../memo.js";
import { currentRow } from "../state/playback.js";
import { isEndHidden, revealedRows } from "../state/reveal.js";
import { orNaN } from "../state/runs.js";
import { repeats } from "../state/seeds.js";
import { state } from "../state/store.js";
import { runStyle } from "./palette.js";
import { onPlane } from "./paths.js";

/** @import { Repeat } from "../protocol" */
/** @import { Run } from "../state/runs.js" */
/** @import { Figure } from "./painter.js" */

/** How many of a repeat's rows lie at or before a row. @param {Repeat} repeat @param {number} row */
const countTo = ({ rows }, row) => rows.findLastIndex((each) => each <= row) + 1;

/** @param {Run | undefined} run */
const lastShown = (run) => (run && isEndHidden(run) ? revealedRows(run) - 1 : Infinity);

/** With one variable a path lies on the curve. */
const laidOut = memo((/** @type {Repeat[]} */ all, /** @type {unknown} */ _cut) =>
  all.map(({ points, values }) =>
    Float64Array.from(points.flatMap((p, i) => (p.length > 1 ? onPlane(p.map(orNaN)) : [p[0], values[i]].map(orNaN)))),
  ),
);

/** The dots stand at the player's row, or before its first step at the ends. @returns {{lines: Figure[], ends: Figure[]}} */
export function seedPaths() {
  const parts = repeats().map((repeat, index) => {
    const count = countTo(repeat, lastShown(state.runs[repeat.run]));
    const xy = laidOut(repeats(), state.setup.cut)[index].subarray(0, 2 * count);
    const at = 2 * Math.min(count, currentRow() || state.playing ? countTo(repeat, currentRow()) : count);
    const style = runStyle(repeat.run);
    return [
      { xy, colour: style.colour, width: 0.9, alpha: Math.min(0.3, 0.55 / Math.sqrt(state.scene.view.seeds)) },
      { xy: xy.slice(at - 2, at), ...style, size: 2.6, halo: true },
    ];
  });
  return { lines: parts.map(([line]) => line), ends: parts.map(([, end]) => end) };
}

/**
 * For each run with several seeds, the outline of the band from the lowest of them to the highest.
 * @param {{spot: (run: Run, row: number, y: number) => number[], height: (run: Run, row: number, own?: Run) => number}} chart
 * @param {Repeat[]} all @param {number[]} _revealed
 */
export function seedBands({ spot, height }, all, ..._revealed) {
  return state.runs.map((run, index) => {
    /** By row: across, lowest and highest. @type {Map<number, number[]>} */
    const spans = new Map();
    const last = Math.min(run.values.length - 1, lastShown(run));
    for (const { rows, points, values, gradient_norms } of all.filter((repeat) => repeat.run === index)) {
      const like = {
        ...run,
        points: points.map((point) => point.map(orNaN)),
        values: values.map(orNaN),
        slopes: gradient_norms.map(orNaN),
      };
      for (let at = 0; rows[at] <= last; at++) {
        const [x, own] = spot(run, rows[at], height(run, rows[at]));
        const [, y] = spot(run, rows[at], height(like, at, run));
        const [, low = own, high = own] = spans.get(rows[at]) ?? [];
        if (Number.isFinite(y + own)) spans.set(rows[at], [x, Math.min(low, y), Math.max(high, y)]);
      }
    }
    const sorted = [...spans].sort(([a], [b]) => a - b).map(([, span]) => span);
    return [...sorted.flatMap(([x, low]) => [x, low]), ...sorted.reverse().flatMap(([x, , high]) => [x, high])];
  });
}
