// The language of the page.

import { state } from "./state/store.js";

/** The scene's choice, or else the browser's. @returns {"en" | "zh"} */
export function language() {
  const chosen = state.scene.view?.language ?? "auto";
  if (chosen !== "auto") return chosen;
  return navigator.languages.find((each) => /^(en|zh)/.test(each))?.startsWith("zh") ? "zh" : "en";
}
