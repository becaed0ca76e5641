// Light or dark, whole page or embedded.

import { changeDetector } from "../memo.js";
import { emit, on, state } from "../state/store.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  const { theme } = state.scene.view;
  return theme === "auto" ? prefersDark.matches : theme === "dark";
}

export function followTheme() {
  const changed = changeDetector();
  const apply = () => {
    const { embed, controls } = state.scene.view;
    // Text in plots grows with the window.
    if (!changed(isDark(), embed, controls.join(), innerWidth, innerHeight)) return;
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    document.documentElement.classList.toggle("embed", embed);
    document.documentElement.dataset.controls = controls.join(" ");
    emit("theme");
  };
  on(["scene"], apply);
  prefersDark.addEventListener("change", apply);
  addEventListener("resize", apply);
  // Labels that were drawn before the text's font came must be measured again. Plots hold no typeset maths.
  document.fonts.addEventListener("loadingdone", (event) => {
    if (event.fontfaces.some((face) => face.family.includes("Text"))) emit("theme");
  });
  apply();
}
