// Whether somebody can see the page. It is watched from the start, since a deck does not wait for the page to be built.

import { hearHost } from "./host.js";

// The next slide of a deck may show a sliver at the edge of a wide screen.
const LEAST_SHARE_IN_VIEW = 0.25;

let inView = false;
let onSlide = true;
/** @type {(() => void)[]} */
const listeners = [];
const tell = () => listeners.forEach((listener) => listener());

export const inSight = () => inView && onSlide && !document.hidden;

/** @param {() => void} listener is called whenever `inSight` may have changed */
export function watchSight(listener) {
  listeners.push(listener);
}

hearHost((message) => {
  if (message !== "slide:start" && message !== "slide:stop") return;
  onSlide = message === "slide:start";
  tell();
});

document.addEventListener("visibilitychange", tell);

// The body may be far taller than the window, and so never much in view.
const pane = document.body.appendChild(Object.assign(document.createElement("div"), { className: "pane" }));
new IntersectionObserver(
  (entries) => {
    const { intersectionRatio, intersectionRect } = entries[entries.length - 1];
    inView = intersectionRatio >= LEAST_SHARE_IN_VIEW && intersectionRect.height > 0;
    tell();
  },
  { threshold: [0, LEAST_SHARE_IN_VIEW] },
).observe(pane);
