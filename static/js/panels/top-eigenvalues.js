// H's largest eigenvalues along the run in focus.

import { flat } from "../draw/geometry.js";
import { palette, runStyle } from "../draw/palette.js";
import { rangeOf } from "../experiments/ranges.js";
import { LatestRequest } from "../state/latest-request.js";
import { currentRow } from "../state/playback.js";
import { revealedRows } from "../state/reveal.js";
import { runNames } from "../state/runs.js";
import { emit, focus, runInputs, state } from "../state/store.js";
import { show, t } from "../text.js";

/** @import { TopEigenvalues } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { Plot } from "../draw/plot.js" */

const SUBSCRIPTS = "₁₂₃₄₅₆₇₈₉";

/** @param {Plot} plot @param {AbortSignal} signal */
export function topEigenvalues(plot, signal) {
  /** @type {TopEigenvalues | null} */
  let found = null;
  /** The parts of the scene that they are of. @type {unknown[]} */
  let inputs = [];
  const request = new LatestRequest(
    "curvature",
    (reply, { scene }) => {
      if (reply.type !== "top_eigenvalues") return;
      [found, inputs] = [reply, runInputs(scene)];
      emit("picture");
    },
    signal,
  );

  function ask() {
    if ((!state.busy || state.playing) && state.runs[focus()]?.verdict)
      request.want([...runInputs(), focus()], { scene: state.scene });
  }

  /** @returns {string} what they come to, in words */
  function draw() {
    ask();
    const run = found && runInputs().every((part, i) => part === inputs[i]) && state.runs[found.run];
    if (!found || !run) return (plot.draw({ figures: [] }), "");
    const count = revealedRows(run);
    const rows = found.rows.filter((row) => row < count);
    const values = found.values.slice(0, rows.length).map((each) => each.map((value) => value ?? NaN));
    const log = values.every(([largest]) => !(largest <= 0));
    const heights = values.map((each) => each.map((value) => (log ? Math.log10(value > 0 ? value : NaN) : value)));
    const known = heights.flat().filter(Number.isFinite);
    const window = [...rangeOf([0, count - 1], 1, 0.04), ...rangeOf(known.length ? known : [0], 0.7, 0.08)];
    const axes = { x: { title: t("steps"), whole: true }, y: { title: t("eigenvalue"), log }, grid: true };
    plot.frame(window, axes, { follows: true });
    const { colour } = runStyle(found.run);
    /** @type {Figure[]} */
    const lines = [...(heights[0] ?? []).keys()].map((rank) => ({
      xy: flat(rows.map((row, i) => [row, heights[i][rank]])),
      colour,
      ...(rank ? { width: 1.3, alpha: 0.75 - 0.1 * rank } : { width: 2.4, marker: "circle", size: 2.6, label: "λ₁" }),
      hover: (i) => `λ${SUBSCRIPTS[rank]} = ${show(values[i][rank], 3)}`,
    }));
    const row = currentRow();
    const cursor = { xy: [row, window[2], row, window[3]], colour: palette().muted, width: 1, dash: [3, 3] };
    plot.draw({ figures: [cursor, ...lines] });
    const at = rows.findLastIndex((each) => each <= row);
    const parts = { name: runNames()[found.run], row: rows[at], value: show(values[at]?.[0] ?? NaN, 3) };
    return at < 0 ? "" : t("H's largest eigenvalues along the run of {name}. At step {row}, λ₁ = {value}.", parts);
  }

  return { ask, draw };
}
