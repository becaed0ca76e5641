// The scene's methods: a card each, with its verdict and its options.

import { h, iconButton, setText } from "../dom.js";
import { markEdited } from "../state/rates.js";
import { endingOf } from "../state/reveal.js";
import { methodEntry, ownLabel } from "../state/runs.js";
import { edit, focus, look, state } from "../state/store.js";
import { t } from "../text.js";
import { group, rebuilt } from "./control.js";
import { methodForm, methodOptions } from "./form.js";
import { numberBox } from "./number.js";
import { seedsField } from "./plane.js";
import { runOptions } from "./run-options.js";
import { runColour, swatch } from "./swatch.js";

/** @import { Method } from "../state/runs.js" */
/** @import { Control } from "./control.js" */

/** @param {Method[]} methods @param {number} run */
function setMethods(methods, run) {
  const { view } = state.scene;
  // A dial names its run by number, and a removal renumbers them.
  const removed = methods.length < state.scene.methods.length;
  const dials = removed ? view.dials.filter((_, i) => state.setup.dials[i]?.owner !== "method") : view.dials;
  edit({ methods, view: { ...view, run, dials, inner: run === focus() ? view.inner : 0 } });
}

/** @param {number} index @returns {Control} */
function card(index) {
  const offer = methodEntry(state.scene.methods[index]);
  const ran = () => (state.runs[index]?.method.method === offer.name ? state.runs[index] : undefined);
  /** @type {import("./form.js").Binding} */
  const binding = {
    get: () => state.scene.methods[index],
    set(values) {
      const method = /** @type {Method} */ (values);
      markEdited(state.scene.methods[index], method);
      setMethods(state.scene.methods.with(index, method), state.scene.view.run);
    },
    chosen: () => ran()?.method,
  };
  const form = methodForm(binding, () => runOptions(index, binding));
  const title = h("span");
  const explain = () => look({ run: index, inner: 0 });
  const name = h(
    "button",
    { type: "button", class: "name", title: offer.idea, onclick: explain },
    swatch(index),
    title,
  );
  const remove = iconButton("close", t("Remove {name}", { name: offer.title }), () =>
    setMethods(state.scene.methods.toSpliced(index, 1), Math.max(0, focus() - Number(index <= focus()))),
  );
  const verdict = h("p", { class: "verdict" });
  const element = h(
    "li",
    { class: "card", style: `--run: ${runColour(index)}` },
    h("header", {}, name, remove),
    verdict,
    form.element,
  );

  function refresh() {
    const ending = endingOf(ran());
    // While a run is still coming in, the last verdict would be a claim about another scene.
    setText(verdict, ending.message);
    verdict.dataset.kind = ending.kind;
    setText(title, ownLabel(state.scene.methods[index]) ?? offer.title);
    name.setAttribute("aria-pressed", String(index === focus()));
    element.classList.toggle("focused", index === focus());
    form.refresh();
  }
  return { element, refresh };
}

/** @returns {Control} */
function adder() {
  const select = h(
    "select",
    { class: "adder", "aria-label": t("Add a method") },
    h("option", { value: "" }),
    ...methodOptions(),
  );
  const isFull = () => state.scene.methods.length >= state.catalogue.most_methods;
  select.addEventListener("change", () => {
    const { methods } = state.scene;
    if (select.value && !isFull()) setMethods([...methods, { method: select.value }], methods.length);
    select.value = "";
  });
  function refresh() {
    const limit = state.catalogue.most_methods;
    select.disabled = isFull();
    setText(select.options[0], isFull() ? t("A scene holds at most {limit} methods.", { limit }) : t("+ Add a method"));
  }
  return { element: select, refresh };
}

export function methodsSection() {
  const names = () => state.scene.methods.map(({ method }, index) => method + runColour(index)).join();
  const cards = rebuilt(h("ul", { class: "cards" }), names, () => state.scene.methods.map((_, index) => card(index)));
  const most = state.catalogue.most_steps;
  const steps = numberBox({
    label: t("most steps"),
    whole: true,
    get: () => state.scene.stop.max_steps,
    set: (value) => edit({ stop: { ...state.scene.stop, max_steps: value ?? 0 } }),
    objection: (value) => (value < 0 || value > most ? t("It must be from 0 to {limit}.", { limit: most }) : null),
  });
  const tolerance = numberBox({
    label: t("until ‖g‖ ≤"),
    optional: true,
    empty: t("off"),
    get: () => state.scene.stop.tolerance ?? null,
    set: (value) => edit({ stop: { ...state.scene.stop, tolerance: value ?? undefined } }),
    objection: (value) => (value > 0 ? null : t("It must be above {limit}.", { limit: 0 })),
  });
  return group(h("section", {}, h("h2", {}, t("Methods"))), [
    cards,
    rebuilt(
      h("div"),
      () => state.scene.problem.kind,
      () => [adder()],
    ),
    group(h("label", { class: "field" }, h("span", {}, t("most steps"))), [steps]),
    group(h("label", { class: "field tolerance" }, h("span", {}, t("until ‖g‖ ≤"))), [tolerance]),
    seedsField(),
  ]);
}
