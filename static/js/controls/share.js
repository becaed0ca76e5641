// Copying the scene as a link or as a frame for a slide.

import { dialog, h, icon } from "../dom.js";
import { addressOf } from "../state/scenes.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { notify } from "./notices.js";

/** @param {string} address */
function snippet(address) {
  const attributes = { src: address, width: 960, height: 540, style: "border: 0; max-width: 100%", title: "Thalweg" };
  // Made in a document with no window, where a frame does not load.
  const frame = document.implementation.createHTMLDocument().createElement("iframe");
  for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, String(value));
  return frame.outerHTML;
}

/** @param {boolean} embed */
async function copy(embed) {
  const address = await addressOf({ ...state.scene, view: { ...state.scene.view, embed } });
  if (!address) return notify(state.fault?.message ?? t("This scene is too large for a link."));
  const text = embed ? snippet(address) : address;
  try {
    await navigator.clipboard.writeText(text);
    notify(embed ? t("The iframe snippet is copied.") : t("The link is copied."));
  } catch {
    // Browsers keep the clipboard from a page that is served over plain HTTP.
    const box = h("textarea", { readonly: true, rows: 5, "aria-label": t("Copy this") }, text);
    dialog(t("Copy this"), box).showModal();
    box.select();
  }
}

export function shareButtons() {
  return [
    h(
      "button",
      { type: "button", class: "quiet", title: t("Copy link"), onclick: () => copy(false) },
      icon("link"),
      h("span", {}, t("Copy link")),
    ),
    h(
      "button",
      { type: "button", class: "quiet", title: t("Copy iframe"), onclick: () => copy(true) },
      icon("code"),
      h("span", {}, t("Copy iframe")),
    ),
  ];
}
