// The switch between English and Chinese.

import { h, setText } from "../dom.js";
import { language } from "../language.js";
import { look } from "../state/store.js";

/** Each language under its own name, for those who cannot read the other. */
const NAMES = { en: "English", zh: "中文" };

/** @returns {import("../controls/control.js").Control} */
export function languageSwitch() {
  const other = () => (language() === "en" ? "zh" : "en");
  const element = h("button", { type: "button", class: "quiet", onclick: () => look({ language: other() }) });
  function refresh() {
    element.lang = other();
    setText(element, NAMES[other()]);
  }
  return { element, refresh };
}
