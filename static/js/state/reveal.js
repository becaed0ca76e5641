// What `view.reveal` lets be seen: each run as far as the player's row, and the step that led there.

import { t } from "../text.js";
import { state } from "./store.js";

/** @import { Detail, Scene } from "../protocol" */
/** @import { Run } from "./runs.js" */

/** The row that the explained step leaves from. @param {number} row the player's */
export function explainedRow(row) {
  return state.scene.view.reveal ? Math.max(0, row - 1) : row;
}

/** How many of a run's rows may be shown. Inside a step, its end is not known yet. @param {Run} run */
export function revealedRows(run) {
  const { reveal, step, inner } = state.scene.view;
  return Math.min(run.values.length, reveal ? (inner ? explainedRow(step) : step) + 1 : Infinity);
}

/** Whether the end of a run is still held back. @param {Run | undefined} run */
export function isEndHidden(run) {
  return run !== undefined && revealedRows(run) < run.values.length;
}

/** How a run ended, or why that is not said. @param {Run | undefined} run */
export function endingOf(run) {
  if (isEndHidden(run)) return { kind: "", message: t("Step on to see how it ends.") };
  return run?.verdict ?? { kind: "", message: t("Running…") };
}

/** The same part is the same object, which tells a plot that nothing is new. @type {WeakMap<Float64Array, Float64Array>} */
const parts = new WeakMap();

/** @param {Run} run @param {Float64Array} xy two numbers for each of its rows */
export function revealedPart(run, xy) {
  const length = 2 * revealedRows(run);
  if (length >= xy.length) return xy;
  if (parts.get(xy)?.length !== length) parts.set(xy, xy.subarray(0, length));
  return /** @type {Float64Array} */ (parts.get(xy));
}

/** The scene to ask details of. It keeps `reveal` only at the start, to which no step has led. @param {Scene} scene @returns {Scene} */
export function sceneToExplain(scene) {
  const { view } = scene;
  return view.reveal && view.step > 0 ? { ...scene, view: { ...view, step: view.step - 1, reveal: false } } : scene;
}

/** What is known at a point before the step from it is taken. @param {Detail} detail @returns {Detail} */
export function beforeStep({ run, row, eigenvectors, kkt, worked, stretched, type }) {
  return {
    ...{ type, run, row, eigenvectors, kkt, inner: 0, inner_count: 0, summary: t("Where does it go next?") },
    ...{ readings: [], marks: [], model: [], slice: null, product: null, bowl: null, magnified: null },
    worked: worked && { ...worked, rule: [] },
    stretched: stretched && { ...stretched, corners: [] },
  };
}
