// The line above a slide, which says which function and which rates it shows.

import { swatch } from "../controls/swatch.js";
import { byId, fill, h, maths } from "../dom.js";
import { changeDetector } from "../memo.js";
import { namesFor, optionOf } from "../state/options.js";
import { on, state } from "../state/store.js";
import { show, t } from "../text.js";

/** Each run's rates, whether given or chosen. */
function rates() {
  return state.runs.map(({ method }) =>
    namesFor(method, "rate")
      .flatMap((name) => optionOf(method, name) ?? [])
      .map((rate) => show(rate, 3))
      .join(", "),
  );
}

export function startHeading() {
  const [formula, numbers] = [h("div", { class: "function" }), h("div", { class: "numbers" })];
  byId("stage").prepend(h("header", { id: "heading" }, formula, numbers));
  const [formulaChanged, numbersChanged] = [changeDetector(), changeDetector()];

  /** A long formula is set smaller. */
  function fit() {
    formula.style.fontSize = "";
    formula.style.fontSize = `${Math.max(0.6, formula.clientWidth / formula.scrollWidth || 1)}em`;
  }

  function refresh() {
    const { scene, setup } = state;
    if (!scene.view.embed || !scene.view.controls.includes("formula")) return;
    const links = setup.constraints.map((link) => link.mathml);
    if (formulaChanged(setup.mathml, ...links)) {
      const listed = links.map((link, i) => h("span", {}, maths(link), i + 1 < links.length && ","));
      fill(formula, maths(setup.mathml), links.length > 0 && h("span", {}, t("subject to")), ...listed);
      document.fonts.ready.then(fit);
    }
    const given = scene.problem.kind === "formula" ? scene.problem.parameters : {};
    const parameters = Object.entries(setup.parameters).map(
      ([name, value]) => `${name} = ${show(given[name] ?? value)}`,
    );
    const steps = rates();
    if (!numbersChanged(JSON.stringify([parameters, steps, scene.methods, scene.view.colours]))) return;
    fill(
      numbers,
      ...parameters.map((text) => h("span", {}, text)),
      ...steps.flatMap((rate, run) => (rate ? [h("span", {}, swatch(run), `α = ${rate}`)] : [])),
    );
  }

  on(["open", "paths", "rest"], refresh);
  on(["resize"], fit);
  refresh();
}
