// How fast each run closes in, against steps, epochs or what it cost.

import { h, setText } from "../dom.js";
import { layout, pathFigures } from "../draw/paths.js";
import { Plot } from "../draw/plot.js";
import { memo } from "../memo.js";
import { hasCost } from "../state/runs.js";
import { look, state } from "../state/store.js";
import { show, t } from "../text.js";
import { chooser, whyEmpty } from "./panel.js";

/** @import { Comparison, View } from "../protocol" */
/** @import { Run } from "../state/runs.js" */
/** @import { PanelKind } from "./panel.js" */

// A run that lands exactly has no logarithm. It is drawn this many powers of ten below the start.
const FLOOR = 20;
// A run that explodes must not flatten the others.
const CEILING = 6;

/** @param {View["measure"]} wanted @param {Comparison | null} comparison @returns {View["measure"]} */
function available(wanted, comparison) {
  if (wanted === "gap" && comparison?.lowest === null) return "gradient";
  return wanted === "distance" && comparison?.minima.length === 0 ? "gradient" : wanted;
}

/** @param {Run[]} runs @param {Comparison | null} comparison @param {View["measure"]} measure @param {View["against"]} against */
function chart(runs, comparison, measure, against) {
  const log = measure !== "value" || runs.every((run) => run.values.every((value) => !(value < 0)));
  /** @type {(run: Run, row: number) => number} */
  const height = {
    gap: (/** @type {Run} */ run, /** @type {number} */ row) => run.values[row] - (comparison?.lowest ?? NaN),
    value: (/** @type {Run} */ run, /** @type {number} */ row) => run.values[row],
    gradient: (/** @type {Run} */ run, /** @type {number} */ row) => run.slopes[row],
    distance: (/** @type {Run} */ run, /** @type {number} */ row) => {
      const minimum = comparison?.minima[runs.indexOf(run)];
      return minimum ? Math.hypot(...run.points[row].map((x, i) => x - minimum[i])) : NaN;
    },
  }[measure];
  const first = runs[0] ? height(runs[0], 0) : NaN;
  const start = log ? Math.log10(first > 0 ? first : 1) : first;
  const prices = Object.entries(comparison?.prices ?? {});
  const place = layout((run, row) => {
    const cost = () =>
      prices.reduce((sum, [name, price]) => sum + price * run.cost[/** @type {"values"} */ (name)][row], 0);
    const y = against === "steps" || hasCost(run) ? height(run, row) : NaN;
    return [
      against === "cost" ? cost() : against === "epochs" ? run.epochs[row] : row,
      log ? Math.max(Math.log10(Math.max(y, 0)), start - FLOOR) : y,
    ];
  });
  let [right, low, high] = [1, start, start];
  for (const xy of runs.map(place)) {
    for (let i = 0; i < xy.length; i += 2) {
      if (xy[i] > right) right = xy[i];
      if (xy[i + 1] < low) low = xy[i + 1];
      if (xy[i + 1] > high) high = xy[i + 1];
    }
  }
  high = Math.min(high, start + (log ? CEILING : start - low || Infinity));
  const margin = 0.05 * (high - low) || 1;
  const window = Number.isFinite(high - low)
    ? [-0.02 * right, 1.04 * right, low - margin, high + margin]
    : [0, 1, 0, 1];
  return { place, window, log };
}

/** @type {PanelKind} */
export const convergence = {
  tab: () => t("Convergence"),
  title: () => t("Convergence"),
  create(signal) {
    const plot = new Plot(t("Each method's progress"), signal);
    const names = {
      gap: "f − f*",
      value: t("value of f"),
      gradient: t("gradient norm"),
      distance: t("distance to the minimum"),
    };
    const measures = /** @type {[View["measure"], string][]} */ (Object.entries(names));
    const measureChooser = chooser(t("What to plot"), measures, (measure) => look({ measure }));
    const againstChooser = chooser(
      t("What to plot it against"),
      [
        ["steps", t("by steps")],
        ["cost", t("by cost")],
        ["epochs", t("by epochs")],
      ],
      (against) => look({ against }),
    );
    const caption = h("p", { class: "remark" });
    const charted = memo(chart);

    function draw() {
      const { runs, comparison } = state;
      const { measure: wanted, against: chosen } = state.scene.view;
      const hasData = state.setup.rows > 0;
      const against = chosen === "epochs" && !hasData ? "steps" : chosen;
      againstChooser.options[2].hidden = againstChooser.options[2].disabled = !hasData;
      againstChooser.value = against;
      const measure = available(wanted, comparison);
      measureChooser.value = measure;
      const { place, window, log } = charted(runs, comparison, measure, against);
      const x = {
        title: { steps: t("steps"), cost: t("cost, in gradients"), epochs: t("epochs") }[against],
        whole: true,
      };
      plot.frame(window, { x, y: { title: names[measure], log }, grid: true }, { follows: true });
      const { lines, heads } = pathFigures(place);
      const undefinedStart = runs.length > 0 && Number.isNaN(runs[0].values[0]);
      const empty = state.scene.methods.length === 0 ? whyEmpty("") : null;
      plot.draw({ figures: [...lines, ...heads] }, undefinedStart ? runs[0].verdict?.message : empty);
      const prices = comparison?.prices;
      const rates = prices && {
        value: show(prices.values),
        hessian: show(prices.hessians),
        product: show(prices.products),
      };
      const fallback = measure !== wanted && !empty && t("With no minimum to measure from, this is ‖g‖.");
      const exchange =
        rates && t("In gradients, a value counts {value}, a Hessian {hessian} and an exact product {product}.", rates);
      const remark = {
        steps: state.runs.length > 1 && !state.scene.view.embed && t("Steps differ in price: compare by cost too."),
        cost: exchange,
        epochs: t("An epoch is one pass through the data, for a gradient or a product."),
      }[against];
      setText(caption, [fallback, remark].filter(Boolean).join(" "));
    }

    return { body: [plot.element, caption], tools: [measureChooser, againstChooser], draw };
  },
};
