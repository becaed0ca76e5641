// Each coordinate of the minimum against the regulariser's weight, which can be dragged.

import { regulariserOf, setWeight } from "../controls/problem/regulariser.js";
import { fill, h } from "../dom.js";
import { numberedStyle, palette } from "../draw/palette.js";
import { Plot } from "../draw/plot.js";
import { rangeOf } from "../experiments/ranges.js";
import { LatestRequest } from "../state/latest-request.js";
import { orNaN } from "../state/runs.js";
import { emit, state } from "../state/store.js";
import { rounded, show, t } from "../text.js";
import { invitation } from "./panel.js";

/** @import { LassoPath } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { PanelKind } from "./panel.js" */

const MOST_NAMED = 8;
const [NOTCHES, KEY_STEPS] = [500, 40];

/** Between two weights the path is drawn straight. @param {number[]} weights @param {number[]} line @param {number} weight */
function heightAt(weights, line, weight) {
  const after = weights.findIndex((each) => each > weight);
  if (after < 1) return line.at(-1) === 0 || weight === weights.at(-1) ? line[line.length - 1] : NaN;
  const share = (weight - weights[after - 1]) / (weights[after] - weights[after - 1]);
  return line[after - 1] + share * (line[after] - line[after - 1]);
}

/** @type {PanelKind} */
export const lassoPath = {
  tab: () => t("Lasso path"),
  title: () => t("The minimum against the weight"),
  applies: () => regulariserOf() !== null,
  create(signal) {
    const plot = new Plot(t("Each coordinate of the minimum against the weight. The arrow keys change it."), signal);
    const caption = h("p", { class: "remark" });
    /** @type {LassoPath | null} */
    let path = null;
    /** @type {string | null} */
    let fault = null;
    const request = new LatestRequest(
      "lasso_path",
      (reply) => {
        if (reply.type === "lasso_path") [path, fault] = [reply, null];
        if (reply.type === "error") [path, fault] = [null, reply.error.message];
        emit("picture");
      },
      signal,
    );
    const [weight, most] = [() => regulariserOf()?.weight ?? 0, () => path?.weights.at(-1) ?? 1];
    const choose = (/** @type {number} */ value) =>
      path && setWeight(rounded(Math.min(Math.max(value, 0), most()), most() / NOTCHES));
    const follow = (/** @type {PointerEvent} */ event) =>
      plot.element.hasPointerCapture(event.pointerId) && choose(plot.locate(event)[0]);

    plot.element.classList.add("draggable");
    Object.assign(plot.element, { tabIndex: 0, role: "slider" });
    plot.element.addEventListener("pointerdown", (event) => {
      plot.element.setPointerCapture(event.pointerId);
      follow(event);
    });
    plot.element.addEventListener("pointermove", follow);
    plot.element.addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
      if (!steps) return;
      event.preventDefault();
      choose(weight() + (steps * most()) / KEY_STEPS);
    });

    /** The path does not depend on the weight, so a drag asks for nothing. */
    function ask() {
      const { scene } = state;
      const parts = Object.entries({ ...scene.problem, regulariser: regulariserOf()?.norm });
      const causes = parts.map(([, part]) => (typeof part === "object" ? JSON.stringify(part) : part));
      request.want([...causes, String(state.setup.start)], { scene });
    }

    function draw() {
      plot.axes.graph.hidden = !path;
      if (!path) {
        fill(caption);
        plot.frame(plot.window, null);
        return plot.draw({ figures: [] }, fault);
      }
      const [{ names }, weights, now] = [path, path.weights.map(orNaN), weight()];
      const lines = path.lines.map((line) => line.map(orNaN));
      const [bottom, top] = rangeOf([0, ...lines.flat().filter(Number.isFinite)], 0, 0.08);
      const window = [-0.03 * most(), 1.03 * most(), bottom, top];
      plot.frame(window, { x: { title: t("weight") }, y: { title: t("coordinate") }, grid: true });
      const heights = lines.map((line) => heightAt(weights, line, now));
      const few = names.length <= MOST_NAMED;
      /** @type {Figure[]} */
      const figures = lines.flatMap((line, i) => {
        const { colour } = numberedStyle(i % palette().runs.length);
        const xy = weights.flatMap((each, at) => [each, line[at]]);
        return [
          { xy, colour, width: few ? 2.4 : 1.3, bold: true, label: few ? names[i] : "" },
          { xy: [now, heights[i]], colour, marker: "circle", size: few ? 4.5 : 2.5, hollow: heights[i] === 0 },
        ];
      });
      const label = t("now {value}", { value: show(now) });
      const cursor = { xy: [now, bottom, now, top], colour: palette().ink, width: 1.2, dash: [3, 3], label };
      plot.draw({ figures: [cursor, ...figures] }, null);
      const zeros = names.filter((_, i) => heights[i] === 0);
      const held = few
        ? zeros.join(", ")
        : t("{count} of the {size} coordinates", { count: zeros.length, size: names.length });
      const words = [
        zeros.length > 0 && t("Exactly 0 here: {held}.", { held }),
        lines[0].some(Number.isNaN) && t("A gap means that no minimum was found."),
      ];
      fill(
        caption,
        h("span", {}, ...words.map((each) => each && `${each} `), invitation(t("Drag to change the weight."))),
      );
      Object.assign(plot.element, { ariaValueMin: 0, ariaValueMax: most(), ariaValueNow: now });
    }

    return { body: [plot.element, caption], ask, draw };
  },
};
