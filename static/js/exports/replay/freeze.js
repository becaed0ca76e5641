// Switches off whatever a replay would have to recompute.

import { standingNotice } from "../../controls/notices.js";
import { on, state } from "../../state/store.js";
import { cannotRecompute } from "./answers.js";
import { recording, replaying } from "./recording.js";

/** @import { View } from "../../protocol" */

const NOTICE_MS = 3000;
/** The parts of the view that a recording can follow. @type {(keyof View)[]} */
// prettier-ignore
const FREE = [
  "panels", "run", "step", "inner", "window", "layers", "morph", "camera", "measure", "against",
  "theme", "embed", "controls", "autoplay", "reveal", "theory", "language", "beat", "colours", "intro",
];

const { scene } = recording.setup;
const panels = new Set([...scene.view.panels, "map", "convergence"]);
const layers = new Set([...scene.view.layers, "marks", "kkt"]);
const SETTINGS = [
  "#side :is(input, select, textarea, button:not(.name))",
  ".start, .edge-handles button, .draw-edge",
  ".dials :is(input, select)",
  ".panel:not(.map, .stretched, .convergence, .surface) :is(input, select, textarea, button:not(.legend *))",
  `.map .menu input:not(${[...layers].map((layer) => `[value="${layer}"]`).join()})`,
].join();

const notice = standingNotice();
let timer = 0;

/** Some edits come from no control, such as a click on a plot. This hears of them first, and takes them back. */
function undoEdits() {
  const { view, ...now } = state.scene;
  const differs = (/** @type {any} */ a, /** @type {any} */ b) => (/** @type {string} */ key) => a[key] !== b[key];
  const fixed = Object.keys(view).filter((key) => !FREE.includes(/** @type {keyof View} */ (key)));
  const recorded = view.panels.every((name) => panels.has(name));
  if (recorded && !Object.keys(now).some(differs(now, scene)) && !fixed.some(differs(view, scene.view))) return;
  const free = Object.fromEntries(FREE.map((key) => [key, view[key]]));
  state.scene = { ...scene, view: { ...scene.view, ...free, panels: recorded ? view.panels : scene.view.panels } };
  notice(cannotRecompute());
  clearTimeout(timer);
  timer = setTimeout(() => notice(null), NOTICE_MS);
}

function switchOff() {
  for (const control of document.querySelectorAll(`:is(${SETTINGS}):enabled`))
    for (const name of ["disabled", "data-frozen"]) control.setAttribute(name, "");
  for (const tab of document.querySelectorAll("#tabs [data-panel]:not([hidden])"))
    if (!panels.has(tab.getAttribute("data-panel") ?? ""))
      for (const name of ["hidden", "data-frozen"]) tab.setAttribute(name, "");
}

const observer = new MutationObserver(switchOff);
document.documentElement.classList.add("replay");
on(["scene"], undoEdits, replaying.signal);
observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });

replaying.signal.addEventListener("abort", () => {
  observer.disconnect();
  notice(null);
  document.documentElement.classList.remove("replay");
  for (const element of document.querySelectorAll("[data-frozen]"))
    element.removeAttribute(element.matches("[data-panel]") ? "hidden" : "disabled");
});
