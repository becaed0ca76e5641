// The bar at the top: the preset scenes, sharing, the language and the theme.

import { courseButtons } from "../course/course.js";
import { languageSwitch } from "../course/switch.js";
import { h, iconButton } from "../dom.js";
import { exportButtons } from "../exports/exports.js";
import { openExample } from "../state/scenes.js";
import { look, state } from "../state/store.js";
import { t } from "../text.js";
import { group } from "./control.js";
import { shareButtons } from "./share.js";
import { isDark } from "./theme.js";

/** @import { Preset } from "../protocol" */
/** @import { Control } from "./control.js" */

/** @param {Preset} preset @param {number} index @returns {Control} */
function presetButton({ title, scene }, index) {
  const element = h(
    "button",
    { type: "button", onclick: () => openExample(scene) },
    h("b", { "aria-hidden": "true" }, String(index + 1)),
    t(title),
  );
  const formulaOf = (/** @type {Preset["scene"]} */ { problem }) => problem.kind === "formula" && problem.formula;
  return {
    element,
    refresh: () => element.setAttribute("aria-pressed", String(formulaOf(scene) === formulaOf(state.scene))),
  };
}

/** @param {HTMLElement} element @returns {Control} */
export function topBar(element) {
  const presets = group(
    h("nav", { class: "presets", "aria-label": t("Example scenes") }),
    state.catalogue.presets.map(presetButton),
  );
  const side = iconButton("side", t("Show or hide the settings"), () => document.body.classList.toggle("no-side"));
  const theme = iconButton("theme", t("Light or dark"), () => look({ theme: isDark() ? "light" : "dark" }));
  side.classList.add("side-toggle");
  const languages = languageSwitch();
  languages.element.dataset.testid = "language";
  languages.refresh();
  // One item, since a replay shows only the last of the actions.
  const preferences = h("div", { style: "display: flex" }, languages.element, theme);
  element.append(
    side,
    h("h1", {}, "Thalweg"),
    presets.element,
    h("div", { class: "actions" }, ...courseButtons(), ...shareButtons(), ...exportButtons(), preferences),
  );
  return { element, refresh: presets.refresh };
}
