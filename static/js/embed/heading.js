// The line above a slide, which says which function and which rates it shows.

import { swatch } from "../controls/swatch.js";
import { byId, fill, h, maths } from "../dom.js";
import { changeDetector } from "../memo.js";
import { namesFor, optionOf } from "../state/options.js";
import { methodEntry } from "../state/runs.js";
import { on, state } from "../state/store.js";
import { show, spoken, t } from "../text.js";

/** Each run's rates, whether given or chosen, and the other numbers that it was given. */
function settings() {
  return state.runs.map(({ method }, run) => {
    const rates = namesFor(method, "rate").flatMap((name) => optionOf(method, name) ?? []);
    const others = Object.entries(methodEntry(method).options).flatMap(
      (/** @type {[string, any]} */ [name, schema]) => {
        const value = state.scene.methods[run]?.[name];
        const given = name !== "rate" && typeof value === "number" && value !== schema.default;
        return given
          ? [`${spoken(name).replace(/\d$/, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)])} = ${show(value, 3)}`]
          : [];
      },
    );
    return [...(rates.length ? [`α = ${rates.map((rate) => show(rate, 3)).join(", ")}`] : []), ...others].join(", ");
  });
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
    const steps = settings();
    if (!numbersChanged(JSON.stringify([parameters, steps, scene.methods, scene.view.colours]))) return;
    fill(
      numbers,
      ...parameters.map((text) => h("span", {}, text)),
      ...steps.flatMap((text, run) => (text ? [h("span", {}, swatch(run), text)] : [])),
    );
  }

  on(["open", "paths", "rest"], refresh);
  on(["resize"], fit);
  refresh();
}
