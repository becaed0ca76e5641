// The editor of a family: which one, in how many dimensions, and with what settings.

import { h, setText } from "../dom.js";
import { changeDetector } from "../memo.js";
import { methodEntry } from "../state/runs.js";
import { adapt } from "../state/scenes.js";
import { emit, look, on, state } from "../state/store.js";
import { showCount, t } from "../text.js";
import { echo } from "./echo.js";
import { form } from "./form.js";

/** @import { Fault, FamilyProblem, View } from "../protocol" */
/** @import { Method } from "../state/runs.js" */
/** @import { Editor } from "./problem.js" */

/** @type {FamilyProblem} */
const FIRST = { kind: "family", name: "spectrum", dimension: 100 };
/** @type {Pick<View, "panels" | "measure" | "against">} */
const LAB = { panels: ["convergence", "spectrum"], measure: "gradient", against: "cost" };

/** What the lab's panels replaced, to be put back on leaving it. @type {typeof LAB | null} */
let replaced = null;

on(["open"], () => {
  if (!replaced || state.scene.problem.kind === "family") return;
  if (state.scene.view.panels.join() === LAB.panels.join()) look(replaced);
  replaced = null;
});

/** The scene's methods and, if none of them has inner steps to show, the last on offer that does. @returns {Method[]} */
function withInnerSteps() {
  const { methods } = state.scene;
  const takesThem = (/** @type {{options: object}} */ offer) => "inner_steps" in offer.options;
  const offer = state.catalogue.methods.findLast(takesThem);
  const wanted = offer && methods.length < state.catalogue.most_methods && !methods.map(methodEntry).some(takesThem);
  return wanted ? [...methods, { method: offer.name }] : methods;
}

/** @type {Editor} */
export const family = {
  tab: () => t("Large n"),
  first() {
    const { view } = state.scene;
    replaced = { panels: view.panels, measure: view.measure, against: view.against };
    return { problem: FIRST, scene: { ...state.scene, methods: withInnerSteps(), view: { ...view, ...LAB } } };
  },
  create() {
    /** What the form shows while the scene has not yet taken it, or will not. @type {FamilyProblem | null} */
    let wanted = null;
    /** @type {Fault | null} */
    let refusal = null;
    /** The problem from before a number was typed. If that is refused, its prefix must not stay in force. @type {FamilyProblem | null} */
    let before = null;
    const problem = () => /** @type {FamilyProblem} */ (state.scene.problem);
    const [problemChanged, methodsChanged] = [changeDetector(), changeDetector()];
    const [reason, kept] = [h("p"), h("p", { class: "kept" })];
    const without = h("button", { type: "button", class: "quiet", onclick: dropRefused });
    const notice = h("div", { class: "refusal", role: "alert", "data-testid": "refusal" }, reason, kept, without);

    /** @param {FamilyProblem} next @param {Method[]} [methods] */
    function change(next, methods = state.scene.methods) {
      wanted = next;
      // A scene that is refused as it stands cannot be carried over, so the new problem takes its place at once.
      const scene = { ...state.scene, methods, ...(state.fault && { problem: next, start: undefined }) };
      const outcome = (/** @type {Fault | null} */ fault) => {
        refusal = fault;
        if (!fault && wanted === next) wanted = null;
        if (fault && wanted === next && before && before !== problem() && !state.fault) adapt(before, acknowledge);
        acknowledge();
      };
      adapt(next, outcome, { scene });
    }

    /** What this form has done to the scene is no news to `refresh`. */
    function acknowledge() {
      problemChanged(problem());
      methodsChanged(state.scene.methods);
      emit("picture");
    }

    const fault = () => refusal ?? (wanted ? null : state.fault);
    const refusedIndex = () => Number(fault()?.field?.match(/^methods\.(\d+)/)?.[1] ?? NaN);

    function dropRefused() {
      change(wanted ?? problem(), state.scene.methods.toSpliced(refusedIndex(), 1));
    }

    function refresh() {
      // Another scene was opened, or a method was changed that may have been the obstacle.
      const [newProblem, newMethods] = [problemChanged(problem()), methodsChanged(state.scene.methods)];
      if (newProblem) wanted = refusal = before = null;
      else if (refusal && wanted && newMethods) change(wanted);
      const method = state.scene.methods[refusedIndex()];
      notice.hidden = !fault();
      without.hidden = !method;
      kept.hidden = !refusal;
      setText(reason, fault()?.message ?? "");
      setText(kept, t("The scene stays at n = {size}.", { size: showCount(problem().dimension) }));
      setText(without, method ? t("Go on without {name}", { name: methodEntry(method).title }) : "");
    }

    const typeset = echo();
    const { kind: _, ...options } = state.catalogue.problems.family;
    const settings = form(() => options, {
      get: () => wanted ?? problem(),
      set: (values) => change(/** @type {FamilyProblem} */ (values)),
    });
    const onfocusin = (/** @type {{target: Element}} */ { target }) =>
      (before = target.matches(".number") ? problem() : null);
    const element = h("div", { onfocusin }, typeset.element, settings.element, notice);
    return { element, refresh: () => [{ refresh }, typeset, settings].forEach((part) => part.refresh()) };
  },
};
