// Makes the page a good guest in a slide or on a course page.

import { state } from "../state/store.js";
import { watchVisibility } from "./visibility.js";
import { shareKeyboard } from "./clicker.js";
import { takeCommands } from "./commands.js";
import { framed } from "./host.js";

export function startEmbed() {
  watchVisibility();
  if (!framed) return;
  // Plotly's 3D camera cancels the wheel even when it is told not to zoom.
  addEventListener("wheel", (event) => state.scene.view.embed && event.stopPropagation(), { capture: true });
  shareKeyboard();
  takeCommands();
}
