// Makes the page a good guest in a slide or on a course page.

import { watchVisibility } from "./visibility.js";
import { shareKeyboard } from "./clicker.js";
import { takeCommands } from "./commands.js";
import { followFragments } from "./fragments.js";
import { startHeading } from "./heading.js";
import { framed } from "./host.js";

export function startEmbed() {
  watchVisibility();
  startHeading();
  if (!framed) return;
  shareKeyboard();
  takeCommands();
  followFragments();
}
