// The sliders that an embed shows under its panels.

import { rebuilt } from "../controls/control.js";
import { applies } from "../controls/form.js";
import { regulariserOf } from "../controls/problem/regulariser.js";
import { swatch } from "../controls/swatch.js";
import { dialControl } from "../course/dials.js";
import { h } from "../dom.js";
import { methodEntry, namesOf } from "../state/runs.js";
import { state } from "../state/store.js";
import { spoken, t } from "../text.js";

/** @import { PageDial } from "../protocol" */

/** With several runs, a swatch says whose option it is. @param {PageDial} dial */
function marked(dial) {
  const control = dialControl(dial);
  const { methods } = state.scene;
  if (dial.owner === "method" && methods.length > 1) {
    control.element.prepend(swatch(dial.run));
    control.element.role = "group";
    control.element.ariaLabel = namesOf(methods)[dial.run];
  }
  return control;
}

export function embeddedDials() {
  const dials = () => (state.scene.view.embed ? state.setup.dials : []);
  return rebuilt(
    h("div", { class: "dials", "data-testid": "dials" }),
    () => JSON.stringify([dials(), state.scene.methods.map(({ method }) => method)]),
    () => dials().map(marked),
  );
}

/** What the scene has sliders for, as `view.dials` spells it and as people read it. @returns {[string, string][]} */
export function offeredDials() {
  const { methods, problem } = state.scene;
  const parameters = problem.kind === "formula" ? Object.keys(state.setup.parameters) : [];
  const options = namesOf(methods).flatMap((name, run) =>
    Object.entries(methodEntry(methods[run]).options)
      .filter(
        (/** @type {[string, any]} */ [, schema]) =>
          schema.slider && applies(schema, methods[run], methodEntry(methods[run]).options),
      )
      .map(([option]) => [`${run}.${option}`, t("{name}: {summary}", { name, summary: spoken(option) })]),
  );
  const weight = regulariserOf() ? [["regulariser", t("Regulariser")]] : [];
  return /** @type {[string, string][]} */ ([...parameters.map((name) => [name, name]), ...weight, ...options]);
}
