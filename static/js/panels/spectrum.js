// H's eigenvalues, and how many inner CG steps each outer step took.

import { h, setText } from "../dom.js";
import { flat } from "../draw/geometry.js";
import { palette, runStyle } from "../draw/palette.js";
import { Plot } from "../draw/plot.js";
import { rangeOf } from "../experiments/ranges.js";
import { memo } from "../memo.js";
import { LatestRequest } from "../state/latest-request.js";
import { currentRow } from "../state/playback.js";
import { isProjected } from "../state/projection.js";
import { revealedRows } from "../state/reveal.js";
import { runNames } from "../state/runs.js";
import { emit, state } from "../state/store.js";
import { show, showCount, t } from "../text.js";
import { topEigenvalues } from "./top-eigenvalues.js";

/** @import { Eigenvalues } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { Run } from "../state/runs.js" */
/** @import { PanelKind } from "./panel.js" */

/** @param {Eigenvalues} found */
function eigenvalueChart({ ranked, distinct }) {
  const [[, least], [count, greatest]] = [ranked[0], ranked[ranked.length - 1]];
  const parts = { count: showCount(count), distinct: showCount(distinct) };
  return {
    xy: flat(ranked.map(([rank, value]) => [rank, Math.log10(value)])),
    hover: (/** @type {number} */ row) => `λ = ${show(ranked[row][1])}`,
    window: [...rangeOf([1, count], 1, 0.04), ...rangeOf([least, greatest].map(Math.log10), 0.7, 0.08)],
    summary: t("H at the minimum has {count} eigenvalues, {distinct} distinct, and κ = {condition}.", {
      ...parts,
      condition: show(greatest / least),
    }),
  };
}

/** @param {Run[]} runs @param {ReturnType<typeof palette>} _colours @param {number[]} rows how many of each run's to show */
function innerChart(runs, _colours, ...rows) {
  const names = runNames();
  let [right, top] = [2, 2];
  /** @type {Figure[]} */
  const figures = runs.flatMap((run, index) => {
    const innerSteps = run.innerSteps.slice(0, rows[index]);
    // A hybrid's later steps have none, and would squeeze the others into a corner.
    const counts = innerSteps.slice(1, innerSteps.findLastIndex((count) => count > 0) + 1);
    right = Math.max(right, counts.length);
    top = counts.reduce((most, count) => Math.max(most, count), top);
    const hover = (/** @type {number} */ i) =>
      t("{name}, step {row}: {count} inside", { name: names[index], row: i + 1, count: counts[i] });
    const xy = flat(counts.map((count, i) => [i + 1, count]));
    return counts.length
      ? [{ xy, ...runStyle(index), width: 2, size: 3.4, label: names[index], bold: true, hover }]
      : [];
  });
  return { figures, window: [...rangeOf([1, right], 1), 0, 1.12 * top] };
}

/** @type {PanelKind} */
export const spectrum = {
  tab: () => t("Spectrum"),
  title: () => t("Eigenvalues and inner CG steps"),
  applies: () => state.scene.problem.kind === "family" || state.setup.is_network || isProjected(),
  create(signal) {
    const values = new Plot(t("The Hessian's eigenvalues"), signal);
    const inner = new Plot(t("Inner CG steps at each outer step"), signal);
    const caption = h("p", { class: "remark" });
    const [valuesCharted, innerCharted] = [memo(eigenvalueChart), memo(innerChart)];
    /** @type {Eigenvalues | null} */
    let found = null;
    const request = new LatestRequest(
      "spectrum",
      (reply) => {
        if (reply.type !== "eigenvalues") return;
        found = reply;
        emit("picture");
      },
      signal,
    );

    const top = topEigenvalues(values, signal);
    const areUnknown = () => state.scene.problem.kind !== "family" || found?.ranked.length === 0;

    function ask() {
      const { problem } = state.scene;
      if (problem.kind === "family") request.want([problem], { problem });
      if (areUnknown()) top.ask();
    }

    /** @returns {string} what they come to, in words */
    function drawEigenvalues() {
      if (areUnknown()) return top.draw();
      if (!found) return "";
      const { xy, hover, window, summary } = valuesCharted(found);
      const axes = { x: { title: t("rank"), whole: true }, y: { title: t("eigenvalue"), log: true }, grid: true };
      values.frame(window, axes, { follows: true });
      values.draw({
        figures: [{ xy, hover, colour: palette().model, marker: "circle", size: xy.length > 80 ? 2 : 3.6 }],
      });
      return summary;
    }

    function draw() {
      setText(caption, drawEigenvalues());
      const { figures, window } = innerCharted(state.runs, palette(), ...state.runs.map(revealedRows));
      const [x, y] = [t("outer step"), t("inner steps")].map((title) => ({ title, whole: true }));
      inner.frame(window, { x, y, grid: true }, { follows: true });
      const row = currentRow();
      const cursor = { xy: [row, window[2], row, window[3]], colour: palette().muted, width: 1, dash: [3, 3] };
      const none =
        figures.length === 0 &&
        !state.scene.view.reveal &&
        t("No run here takes inner CG steps. Add a method that does.");
      // In a lesson there is no adding a method, and along a run the eigenvalues need the room.
      inner.element.hidden = Boolean(none && (state.scene.view.lesson || areUnknown()));
      inner.draw({ figures: [cursor, ...figures] }, none || null);
    }

    return { body: [h("div", { class: "pair" }, h("div", {}, values.element, inner.element)), caption], ask, draw };
  },
};
