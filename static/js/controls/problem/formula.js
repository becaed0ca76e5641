// The editor of a formula: its box, what was understood, and a slider for each parameter.

import { h } from "../../dom.js";
import { edit, state } from "../../state/store.js";
import { t } from "../../text.js";
import { constraintEditor } from "./constraints.js";
import { group, rebuilt } from "../control.js";
import { echo } from "./echo.js";
import { formulaBox } from "./formula-box.js";
import { numberSlider } from "../number.js";
import { regulariserEditor } from "./regulariser.js";

/** @import { FormulaProblem } from "../../protocol" */
/** @import { Editor } from "./problem.js" */

const problem = () => /** @type {FormulaProblem} */ (state.scene.problem);

/** Room on both sides of a value, in round numbers. @param {number} value */
export function rangeAround(value) {
  const size = Math.abs(value) || 1;
  const decade = 10 ** Math.floor(Math.log10(size));
  const reach = decade * ([2, 3, 5, 10, 20].find((round) => round * decade >= 1.7 * size) ?? 20);
  return { low: value > 1 ? 0 : -reach, high: reach };
}

/** @param {string} name */
function parameter(name) {
  const get = () => problem().parameters[name] ?? state.setup.parameters[name];
  const set = (/** @type {number | null} */ value) => {
    // Keys that a link spelt another way, such as kappa for κ, give way to the formula's own.
    const known = Object.entries(problem().parameters).filter(([key]) => key in state.setup.parameters);
    edit({
      problem: {
        ...problem(),
        parameters: { ...state.setup.parameters, ...Object.fromEntries(known), [name]: value ?? 1 },
      },
    });
  };
  return numberSlider({ label: name, get, set }, rangeAround);
}

/** @type {Editor} */
export const formula = {
  tab: () => t("Formula"),
  first: () => ({ problem: { kind: "formula", formula: "x^2 + 10y^2" } }),
  create() {
    const box = formulaBox({
      label: t("Formula"),
      testid: "formula",
      field: "problem.formula",
      get: () => problem().formula,
      problemWith: (text) => ({ kind: "formula", formula: text }),
    });
    const names = () => Object.keys(state.setup.parameters);
    const sliders = rebuilt(
      h("div", { class: "form parameters" }),
      () => [problem().formula, ...names()].join(),
      () => names().map(parameter),
    );
    return group(h("div"), [box, echo(), constraintEditor(), sliders, regulariserEditor()]);
  },
};
