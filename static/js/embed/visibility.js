// Plays only while somebody can see it.

import { goTo, pause, play } from "../state/playback.js";
import { on, state } from "../state/store.js";
import { runsArrived } from "./arrival.js";
import { hearHost } from "./host.js";

// The next slide of a deck may show a sliver at the edge of a wide screen.
const LEAST_SHARE_IN_VIEW = 0.25;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let inView = false;
let onSlide = true;
/** Whether playback is to start, or go on, once the page is seen. */
let owed = false;
/** The step that the scene plays from by itself, if it does. @type {number | null} */
let autoplayFrom = null;

function review() {
  if (!inView || !onSlide || document.hidden) {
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

// From the moment the module loads, since a deck does not wait for the page to be built.
hearHost((message) => {
  if (message !== "slide:start" && message !== "slide:stop") return;
  onSlide = message === "slide:start";
  // A deck that fades keeps its next slide in view but transparent, where it may have played already.
  if (onSlide && autoplayFrom !== null) {
    goTo(autoplayFrom);
    owed = true;
  }
  review();
});

export function watchVisibility() {
  const observer = new IntersectionObserver(
    (entries) => {
      const { intersectionRatio, intersectionRect } = entries[entries.length - 1];
      inView = intersectionRatio >= LEAST_SHARE_IN_VIEW && intersectionRect.height > 0;
      review();
    },
    { threshold: [0, LEAST_SHARE_IN_VIEW] },
  );
  // The body may be far taller than the window, and so never much in view.
  const pane = document.body.appendChild(document.createElement("div"));
  pane.className = "pane";
  observer.observe(pane);
  document.addEventListener("visibilitychange", review);
  // Only a scene from the address plays by itself. Fitting the map opens the scene again, too.
  let newAddress = false;
  addEventListener("popstate", () => (newAddress = true));
  on(["open"], () => {
    if (newAddress) autoplay();
    newAddress = false;
  });
  autoplay();
}
