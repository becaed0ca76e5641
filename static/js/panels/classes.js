// The data panel of a classifier: the points by class, over the regions that the run in focus now gives to each.

import { h, setText } from "../dom.js";
import { numberedStyle, palette, runStyle } from "../draw/palette.js";
import { Plot } from "../draw/plot.js";
import { legend } from "../experiments/legend.js";
import { memo } from "../memo.js";
import { LatestRequest } from "../state/latest-request.js";
import { runNames } from "../state/runs.js";
import { emit, focus, runInputs, state } from "../state/store.js";
import { show, showCount, t } from "../text.js";

/** @import { Boundary, LabelledPoints } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { Panel } from "./panel.js" */

// The grid's nodes along a side, while the picture moves and at rest.
const [DRAFT, FINE] = [52, 160];
// Inputs whose spreads differ by less than this factor probably share a unit.
const ALIKE = 2.5;

/** @param {number} label */
const classStyle = (label) => numberedStyle(label % palette().runs.length);

/** Those that are classed wrongly are hollow. @param {LabelledPoints} examples @param {number[]} wrong @param {number} size @returns {Figure[]} */
function pointFigures({ points, labels, classes }, wrong, size) {
  const missed = new Set(wrong);
  /** @type {number[][][]} */
  const groups = classes.map(() => [[], []]);
  points.forEach((point, i) => groups[labels[i]][Number(missed.has(i))].push(...point));
  return [0, 1].flatMap((hollow) =>
    groups.map((group, label) => ({
      xy: group[hollow],
      ...classStyle(label),
      size: hollow ? 0.9 * size : size,
      hollow: hollow === 1,
      halo: points.length <= 500,
    })),
  );
}

/** @param {AbortSignal} signal @param {() => number[][]} iterates where each run stands, if the page knows @returns {Panel} */
export function classesPanel(signal, iterates) {
  /** @type {LabelledPoints | null} */
  let examples = null;
  /** @type {Boundary | null} */
  let boundary = null;
  /** The problems that these two are of. @type {unknown[]} */
  const sources = [];
  const plot = new Plot(t("The points by class, and the decision boundary"), signal);
  const key = legend();
  const [name, numbers, hint] = [h("b"), h("span"), h("span", { class: "hint" })];
  const points = new LatestRequest(
    "examples",
    (reply, { scene }) => {
      if (reply.type !== "examples") return;
      [examples, sources[0]] = [reply, scene?.problem];
      emit("picture");
    },
    signal,
  );
  const regions = new LatestRequest(
    "boundary",
    (reply, { scene }) => {
      if (reply.type !== "boundary") return;
      [boundary, sources[1]] = [reply, scene?.problem];
      emit("picture");
    },
    signal,
  );

  function ask() {
    const { scene, playing, phase } = state;
    points.want([scene.problem, scene.seed], { scene });
    if (!examples || !plot.visible) return;
    const { window, axes, inputs } = examples;
    const ratio = (window[1] - window[0]) / (window[3] - window[2]);
    const equal = inputs > 1 && Math.max(ratio, 1 / ratio) < ALIKE;
    plot.frame(window, { x: { title: axes[0] }, y: { title: axes[1], whole: inputs === 1 } }, { equal });
    const iterate = iterates()[focus()]?.every(Number.isFinite) ? iterates()[focus()] : [];
    // Once the run has ended, nothing changes.
    const run = state.runs[focus()];
    const ended = Boolean(run?.verdict) && scene.view.step >= run.values.length - 1;
    const moving = playing ? !ended : state.busy;
    const where = ended ? [run] : [scene.view.step, phase, String(iterate)];
    regions.want([...runInputs(), focus(), plot.window, moving, ...where], {
      scene,
      window: plot.window,
      nodes: moving ? DRAFT : FINE,
      iterate,
      ...(playing && { phase }),
    });
  }

  const figures = memo(
    /** @param {LabelledPoints} examples @param {string} wrong @param {number} size @param {unknown} _palette */
    (examples, wrong, size, _palette) => pointFigures(examples, JSON.parse(wrong), size),
  );

  /** @param {Boundary | null} shown */
  function caption(shown) {
    if (!examples || !shown) return;
    const run = state.runs[shown.run];
    const row = Math.min(shown.row, (run?.values.length ?? 1) - 1);
    // Rounded down, so that 100% means all.
    const accuracy = show(Math.floor(1000 * shown.accuracy + 1e-9) / 10);
    name.style.color = runStyle(shown.run).colour;
    setText(name, run ? `${runNames()[shown.run]} ` : "");
    setText(
      numbers,
      run
        ? t("step {row} · loss {loss} · accuracy {accuracy}%", { row, loss: show(shown.loss ?? NaN, 3), accuracy })
        : t("accuracy {accuracy}%", { accuracy }),
    );
    const [drawn, rows, inputs] = [examples.points.length, examples.rows, examples.inputs].map(showCount);
    const notes = [
      examples.inputs > 2 && t("Two of {inputs} inputs are drawn, so there is no boundary to show.", { inputs }),
      drawn !== rows && t("Drawn: {shown} of {rows} rows. The fit uses all.", { shown: drawn, rows }),
    ];
    setText(hint, notes.filter(Boolean).join(" "));
    hint.hidden = !hint.textContent;
  }

  function draw() {
    // Playback is no edit of the scene.
    ask();
    if (!examples) return;
    const shown = sources[0] === sources[1] ? boundary : null;
    const room = Math.min(plot.width, plot.height) / palette().scale;
    const size = Math.max(1.6, Math.min(5.5, room / 9 / Math.sqrt(examples.points.length)));
    const wrong = JSON.stringify(shown?.wrong ?? []);
    plot.draw({ figures: figures(examples, wrong, size, palette()), landscape: boundary?.regions, still: true });
    key.show([
      ...examples.classes.map((text, label) => ({ text, ...classStyle(label) })),
      { text: t("classed wrongly"), colour: palette().muted, marker: "circle", hollow: true },
    ]);
    caption(shown);
  }

  const score = h("p", { class: "score", "data-testid": "score" }, name, numbers);
  return { body: [score, plot.element, key.element, hint], ask, draw };
}
