// The top bar's way to the exports.

import { glyph, h } from "../dom.js";
import { t } from "../text.js";
import { openExportDialog } from "./dialog.js";
import "./scripted.js";

const DOWNLOAD = "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19h14";

/** @returns {HTMLElement[]} */
export function exportButtons() {
  const attributes = { type: "button", class: "quiet", title: t("Export"), "data-testid": "export" };
  return [h("button", { ...attributes, onclick: openExportDialog }, glyph(DOWNLOAD), h("span", {}, t("Export")))];
}
