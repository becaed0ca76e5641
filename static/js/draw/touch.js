// Fingers on a plot. A swipe up or down scrolls the page. One that begins sideways pans, and two fingers pan and zoom.

import { apply, fitting, invert, isDrawable } from "./geometry.js";

/** @import { Window } from "./geometry.js" */
/** @import { Plot } from "./plot.js" */

// How far a finger may slip in a tap.
const SLIP = 10;

/** @param {Plot} plot @param {(window: Window) => void} [move] left out where the plot keeps its window */
export function followFingers(plot, move) {
  // Plotly would take every touch for a pan, and stop the page from scrolling.
  plot.element.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
  if (!move) return;
  const { graph } = plot.axes;
  graph.classList.add("movable");
  /** @type {(ReturnType<typeof gripOf> & {window: Window, moving: boolean}) | null} */
  let grip = null;

  /** The middle of the fingers on this plot, in its pixels, and how far apart they are. @param {TouchEvent} event */
  function gripOf({ touches }) {
    const [a, b = a] = [...touches].filter(({ target }) => graph.contains(/** @type {Node} */ (target)));
    const { left, top } = graph.getBoundingClientRect();
    const [x, y] = [(a?.clientX + b?.clientX) / 2 - left, (a?.clientY + b?.clientY) / 2 - top];
    return { x, y, spread: a ? Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) : 0 };
  }

  /** @param {TouchEvent} event */
  function takeHold(event) {
    const now = gripOf(event);
    grip = Number.isNaN(now.x) ? null : { ...now, window: plot.window, moving: now.spread > 0 };
  }

  /** @param {TouchEvent} event */
  function follow(event) {
    if (!grip) return;
    const now = gripOf(event);
    const [across, down] = [Math.abs(now.x - grip.x), Math.abs(now.y - grip.y)];
    if (!grip.moving && Math.max(across, down) < SLIP) return;
    if (!event.cancelable || (!grip.moving && down > across)) return void (grip = null);
    event.preventDefault();
    grip.moving = true;
    const toWindow = invert(fitting(grip.window, plot.box));
    const [held, reached] = [apply(toWindow, grip.x, grip.y), apply(toWindow, now.x, now.y)];
    const factor = grip.spread / now.spread || 1;
    const window = grip.window.map((edge, i) => held[i >> 1] + factor * (edge - reached[i >> 1]));
    if (isDrawable(window)) move?.(window);
  }

  for (const type of /** @type {const} */ (["touchstart", "touchend", "touchcancel"]))
    plot.element.addEventListener(type, takeHold, { capture: true, passive: true });
  plot.element.addEventListener("touchmove", follow, { passive: false });
}
