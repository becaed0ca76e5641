// Lets a clicker walk chosen steps. Each is a fragment of the reveal.js slide, so the deck itself keeps the place.

import { goTo } from "../state/playback.js";
import { look, state } from "../state/store.js";
import { runsArrived } from "./arrival.js";
import { hearHost } from "./host.js";
import { hold } from "./visibility.js";

/** A step, a part of one such as 2.1, or the last. */
const STOP = /^(?:end|(\d{1,6})(?:\.(\d{1,4}))?)$/;

// The closing tag is escaped because this module is itself inlined in a script.
const SCRIPT = `<script>(function (frame) {
  function tell() {
    const shown = [...frame.closest("section")?.querySelectorAll("[data-thalweg-step].visible") ?? []];
    frame.contentWindow.postMessage({ type: "slide:step", step: shown.pop()?.dataset.thalwegStep }, "*");
  }
  for (const type of ["ready", "slidechanged", "fragmentshown", "fragmenthidden"]) addEventListener(type, tell);
  frame.addEventListener("load", tell);
})(document.currentScript.previousElementSibling)<\/script>`;

/** The stops in a list that was typed, or null if it holds anything else. @param {string} text */
export function readStops(text) {
  const stops = text.split(/[\s,;，、]+/).filter(Boolean);
  return stops.every((stop) => STOP.test(stop)) ? stops : null;
}

/** What follows the frame in a slide. @param {string[]} stops */
export function fragmentsFor(stops) {
  const fragments = stops.map((stop) => `<span class="fragment" data-thalweg-step="${stop}"></span>`);
  return stops.length ? ["", SCRIPT, ...fragments].join("\n") : "";
}

/** The last fragment that the deck shows. @type {string | undefined} */
let shown;
/** Set once the page is built. @type {(() => void) | undefined} */
let follow;

hearHost((message) => {
  // The deck speaks at every turn of any slide, which must not undo the user's own stepping.
  if (message?.type !== "slide:step" || message.step === shown) return;
  shown = message.step;
  follow?.();
});

export async function followFragments() {
  const { step: first, inner: firstPart } = state.scene.view;
  await runsArrived();
  follow = () => {
    const [stop, step, inner = 0] = STOP.exec(shown ?? "") ?? [];
    hold();
    if (!stop) goTo(first, firstPart);
    // Not the last row as it is now, since a dial may make the runs longer.
    else look({ step: step ? Number(step) : state.scene.stop.max_steps, inner: Number(inner) });
  };
  if (shown) follow();
}
