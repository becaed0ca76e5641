// The editor of a family: which one, in how many dimensions, and with what settings.

import { methodEntry } from "../../state/runs.js";
import { look, on, state } from "../../state/store.js";
import { showCount, t } from "../../text.js";
import { form } from "../form.js";
import { settingsEditor } from "./settings-editor.js";

/** @import { FamilyProblem, View } from "../../protocol" */
/** @import { Method } from "../../state/runs.js" */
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
    const { kind: _, ...options } = state.catalogue.problems.family;
    return settingsEditor(
      (binding) => [form(() => options, binding)],
      () => t("The scene stays at n = {size}.", { size: showCount(state.setup.dimension) }),
    );
  },
};
