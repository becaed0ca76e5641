// Plays only while somebody can see it.

import { goTo, pause, play } from "../state/playback.js";
import { on, state } from "../state/store.js";
import { runsArrived } from "./arrival.js";
import { hearHost } from "./host.js";
import { inSight, watchSight } from "./sight.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
/** Whether playback is to start, or go on, once the page is seen. */
let owed = false;
/** The step that the scene plays from by itself, if it does. @type {number | null} */
let autoplayFrom = null;

function review() {
  if (!inSight()) {
    owed ||= state.playing;
    pause();
  } else if (owed) {
    owed = false;
    play();
  }
}

export function playWhenSeen() {
  owed = true;
  review();
}

/** Pause, and stay paused when the page is next seen. */
export function hold() {
  owed = false;
  pause();
}

/** Start the scene that was just opened, if it asks for that. */
export async function autoplay() {
  const { view } = state.scene;
  hold();
  autoplayFrom = null;
  await runsArrived();
  if (!view.autoplay || reducedMotion.matches) return;
  autoplayFrom = view.step;
  playWhenSeen();
}

// A deck that fades keeps its next slide in view but transparent, where it may have played already.
hearHost((message) => {
  if (message !== "slide:start" || autoplayFrom === null) return;
  goTo(autoplayFrom);
  playWhenSeen();
});

export function watchVisibility() {
  watchSight(review);
  // Only a scene from the address plays by itself. Fitting the map opens the scene again, too.
  let newAddress = false;
  addEventListener("popstate", () => (newAddress = true));
  on(["open"], () => {
    if (newAddress) autoplay();
    newAddress = false;
  });
  autoplay();
}
