// The scale lab's questions, each answered by many runs in one chart.

import { h, setText } from "../dom.js";
import { numberedStyle, palette } from "../draw/palette.js";
import { Plot } from "../draw/plot.js";
import { Experiment } from "../experiments/experiment.js";
import { ENDINGS } from "../experiments/endings.js";
import { logCount, rangeOf } from "../experiments/ranges.js";
import { legend } from "../experiments/legend.js";
import { memo } from "../memo.js";
import { look, state } from "../state/store.js";
import { show, t } from "../text.js";
import { chooser } from "./panel.js";

/** @import { Measurement, Scaling } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { PanelKind } from "./panel.js" */

/** @param {Scaling} found @param {ReturnType<typeof palette>} colours */
function chart({ question, span, series }, colours) {
  const variable = question === "condition" ? "κ" : "n";
  const arrived = (/** @type {Measurement} */ each) => each.ending === "arrived";
  const place = (/** @type {Measurement} */ each) => [Math.log10(each.at), logCount(each.work)];
  const all = series.flatMap((each) => each.measurements);
  const heights = all.map((each) => logCount(each.work));
  const [left, right] = span.map(Math.log10);
  /** @type {Figure[]} */
  const figures = series.flatMap(({ name, measurements }, index) => {
    const hover = (/** @type {Measurement[]} */ among) => (/** @type {number} */ row) => {
      const { at, work, ending } = among[row];
      const parts = { name, variable, at: show(at), work: show(work, 6), ending: ENDINGS[ending].name() };
      return ending === "arrived"
        ? t("{name}, {variable} = {at}: {work}", parts)
        : t("{name}, {variable} = {at}: {ending} after {work}", parts);
    };
    const xy = measurements.flatMap((each) => (arrived(each) ? place(each) : [NaN, NaN]));
    const failed = measurements.filter((each) => !arrived(each));
    const style = numberedStyle(index);
    // Series often coincide, so each is drawn thinner than the one below it.
    const thinning = 1 - index / (2 * series.length);
    return [
      { xy, colour: style.colour, width: 2.8 * thinning },
      { xy, ...style, size: 1.2 + 3.2 * thinning, hover: hover(measurements) },
      { xy: failed.flatMap(place), ...style, size: 4, hollow: true, hover: hover(failed) },
    ];
  });
  const entries = series.map(({ name }, index) => ({ text: name, ...numberedStyle(index), hollow: false }));
  if (!all.every(arrived))
    entries.push({ text: t("hollow: did not arrive"), colour: colours.muted, marker: "circle", hollow: true });
  if (question === "steps") {
    const xy = [left, left, right, right];
    figures.unshift({ xy, colour: colours.muted, width: 1.3, dash: [5, 4], label: t("steps = n") });
    heights.push(left, (left + 2 * right) / 3);
  }
  const axes = {
    x: { title: question === "condition" ? t("condition number κ") : t("dimension n"), log: true },
    y: { title: question === "steps" ? t("steps to arrive") : t("gradients to arrive"), log: true },
    grid: true,
  };
  return { figures, entries, axes, window: [...rangeOf([left, right], 0.5, 0.04), ...rangeOf(heights, 1)] };
}

/** @type {PanelKind} */
export const scaling = {
  tab: () => t("Scaling"),
  title: () => t("Scaling"),
  applies: () => state.scene.problem.kind === "family",
  create(signal) {
    const plot = new Plot(t("The work to arrive, against the size or the condition of the problem"), signal);
    const experiment = new Experiment("scaling", signal);
    const questionChooser = chooser(
      t("The question"),
      [
        ["steps", t("Does CG take n steps?")],
        ["dimension", t("When does Hessian-free win? By n")],
        ["condition", t("When does Hessian-free win? By κ")],
      ],
      (question) => look({ question }),
    );
    const [key, caption] = [legend(), h("p", { class: "remark" })];
    const charted = memo(chart);

    function ask() {
      const { problem, seed, view } = state.scene;
      if (problem.kind !== "family") return experiment.drop();
      // The setting that the chart varies is no reason to start again.
      const fixed = { ...problem, [view.question === "condition" ? "condition" : "dimension"]: undefined };
      experiment.want([JSON.stringify(fixed), seed, view.question], { problem, seed, question: view.question });
    }

    function draw() {
      experiment.refresh(plot.element);
      questionChooser.value = state.scene.view.question;
      const found = experiment.findings;
      const shown = found && charted(found, palette());
      const elsewhere = state.scene.problem.kind !== "family" && t("This experiment needs a family: choose “Large n”.");
      plot.axes.graph.hidden = !found;
      plot.frame(shown?.window ?? plot.window, shown?.axes ?? null);
      plot.draw({ figures: shown?.figures ?? [] }, elsewhere || experiment.fault);
      key.show(shown?.entries ?? []);
      setText(caption, found ? `${found.note} ${t("To arrive is to cut f − f* by a factor of 10⁸.")}` : "");
    }

    return {
      body: [experiment.bar, plot.element, key.element, caption],
      tools: [experiment.button, questionChooser],
      ask,
      draw,
    };
  },
};
