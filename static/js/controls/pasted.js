// A box for numbers as programs print them. Python reads the text.

import { h } from "../dom.js";

/** @import { Control } from "./control.js" */

/** Rows of numbers as text. @param {number[][] | string} rows */
export const asText = (rows) => (typeof rows === "string" ? rows : rows.map((row) => row.join(" ")).join("\n"));

/** @param {string} label @param {string} example @param {number} rows @param {() => void} oninput */
export function pasteBox(label, example, rows, oninput) {
  const attributes = { rows, wrap: "off", spellcheck: "false", autocapitalize: "off", placeholder: example, oninput };
  const box = h("textarea", { ...attributes, "aria-label": label });
  return { box, element: h("label", { class: "pasted" }, h("span", {}, label), box) };
}

/** @param {string} label @param {string} description @param {() => number[][] | string} get @param {(text: string) => void} set @returns {Control} */
export function pointsField(label, description, get, set) {
  const { box, element } = pasteBox(label, description, 4, () => set(box.value));
  /** @type {unknown} */
  let shown;
  function refresh() {
    if (shown !== get() && document.activeElement !== box) box.value = asText((shown = get()));
  }
  box.addEventListener("input", () => (shown = undefined));
  return { element, refresh };
}
