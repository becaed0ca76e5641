// What is minimised and from where: an editor for each kind of problem, and the start.

import { h, icon } from "../../dom.js";
import { adapt, open } from "../../state/scenes.js";
import { state, whenAdapted } from "../../state/store.js";
import { t } from "../../text.js";
import { classifier } from "./classifier.js";
import { group, rebuilt } from "../control.js";
import { family } from "./family.js";
import { fit } from "./fit.js";
import { formula } from "./formula.js";
import { openGallery } from "./gallery.js";
import { notify } from "../notices.js";
import { projectionChooser } from "../plane.js";
import { python } from "./python.js";
import { quadratic } from "./quadratic.js";
import { startBoxes } from "../run-options.js";

/** @import { AdaptRequest, Fault, Scene } from "../../protocol" */
/** @import { Control } from "../control.js" */
/** @typedef {Scene["problem"]["kind"]} Kind */
/**
 * @typedef {object} Editor
 * @property {() => string} tab
 * @property {() => boolean} [offered] whether it has a tab, if not always
 * @property {() => Omit<Partial<AdaptRequest>, "problem"> & {problem: Partial<Scene["problem"]>}} first what its tab opens on
 * @property {() => Control} create
 */

/** @type {Record<Kind, Editor>} */
const EDITORS = { formula, quadratic, fit, classifier, family, python };

/** What each tab last held, so that a look at another loses nothing. @type {Map<Kind, Scene>} */
const remembered = new Map();

/** @param {Kind} kind @param {Editor} editor @returns {Control} */
function tab(kind, editor) {
  function choose() {
    const left = state.scene;
    if (left.problem.kind === kind) return;
    remembered.set(left.problem.kind, left);
    const outcome = (/** @type {Fault | null} */ fault) => fault && notify(fault.message);
    const scene = remembered.get(kind);
    if (scene) {
      const { panels, run, step, window, plane, projection, measure, against } = scene.view;
      return open(
        { scene: { ...scene, view: { ...left.view, panels, run, step, window, plane, projection, measure, against } } },
        outcome,
      );
    }
    // A rate that suited one kind of problem says nothing about another.
    const { problem, ...more } = editor.first();
    adapt(problem, outcome, { retune: true, ...more });
  }
  const element = h("button", { type: "button", onclick: () => whenAdapted(choose) }, editor.tab());
  function refresh() {
    element.hidden = editor.offered?.() === false;
    element.setAttribute("aria-pressed", String(state.scene.problem.kind === kind));
  }
  return { element, refresh };
}

/** @returns {Control[]} */
function startField() {
  return startBoxes().map((boxes) => group(h("div", { class: "field" }, h("span", {}, t("start"))), [boxes]));
}

export function problemSection() {
  const gallery = h("button", { type: "button", class: "quiet", onclick: openGallery }, icon("grid"), t("Gallery"));
  const tabs = Object.entries(EDITORS).map(([kind, editor]) => tab(/** @type {Kind} */ (kind), editor));
  return group(h("section", {}, h("header", {}, h("h2", {}, t("Function")), gallery)), [
    group(h("div", { class: "segments", role: "group", "aria-label": t("Kind of function") }), tabs),
    rebuilt(
      h("div"),
      () => state.scene.problem.kind,
      () => [EDITORS[state.scene.problem.kind].create()],
    ),
    rebuilt(h("div"), () => state.setup.variables.join(), startField),
    projectionChooser(),
  ]);
}
