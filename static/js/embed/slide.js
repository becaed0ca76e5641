// A scene as a frame for a slide: the snippet to paste, and how it will look.

import { fill, h } from "../dom.js";
import { changeDetector } from "../memo.js";
import { t } from "../text.js";
import { fragmentsFor } from "./fragments.js";

const SIZE = { width: 960, height: 540 };

/** @param {string} address @param {string[]} stops the steps that a clicker walks */
export function snippet(address, stops) {
  const attributes = { src: address, ...SIZE, style: "border: 0; max-width: 100%", title: "Thalweg" };
  // Made in a document with no window, where a frame does not load.
  const frame = document.implementation.createHTMLDocument().createElement("iframe");
  for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, String(value));
  return frame.outerHTML + fragmentsFor(stops);
}

/** The real frame at its real size, scaled to the room there is. @param {AbortSignal} signal */
export function preview(signal) {
  const element = h("div", { class: "share-preview" });
  const observer = new ResizeObserver(([{ contentRect }]) =>
    element.style.setProperty("--scale", String(contentRect.width / SIZE.width)),
  );
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  const [addressChanged, languageChanged] = [changeDetector(), changeDetector()];
  /** @type {HTMLIFrameElement} */
  let frame;
  let loaded = Promise.resolve();

  /** @param {string} address @param {string} language */
  function show(address, language) {
    if (!addressChanged(address)) return;
    // A page takes its language as it loads. Any other change is quicker by message.
    if (languageChanged(language)) {
      frame = h("iframe", { src: address, ...SIZE, title: t("Preview") });
      loaded = new Promise((resolve) => frame.addEventListener("load", () => resolve()));
      fill(element, frame);
    } else {
      const target = frame;
      loaded.then(() => target.contentWindow?.postMessage({ type: "thalweg:scene", link: address }, "*"));
    }
  }

  return { element, show };
}
