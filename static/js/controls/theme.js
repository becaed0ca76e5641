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
    const { embed, controls: named, budget, dials } = state.scene.view;
    // A challenge needs something to meet it with.
    const controls = budget && !dials?.length ? [...named, "settings"] : named;
    // Text in plots grows with the window.
    if (!changed(isDark(), embed, controls.join(), innerWidth, innerHeight)) return;
    const root = document.documentElement;
    root.dataset.theme = root.style.colorScheme = isDark() ? "dark" : "light";
    root.classList.toggle("embed", embed);
    root.dataset.controls = controls.join(" ");
    emit("theme");
  };
  on(["scene"], apply);
  prefersDark.addEventListener("change", apply);
  addEventListener("resize", apply);
  // Labels that were drawn before the text's font came must be measured again. Plots hold no typeset maths.
  for (const face of document.fonts)
    if (face.family.includes("Text") && face.status !== "loaded") face.loaded.then(() => emit("theme"), console.warn);
  apply();
}
