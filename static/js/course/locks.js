// Keeps what a challenge locks as it is, whichever control tries to change it.

import { notify } from "../controls/notices.js";
import { methodEntry, ownStart } from "../state/runs.js";
import { guardEdits, on, state } from "../state/store.js";
import { t } from "../text.js";

/** @import { Scene, View } from "../protocol" */
/** @import { Method } from "../state/runs.js" */
/** @typedef {View["locked"][number]} Lock */

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** @param {Scene} scene */
const namesIn = (scene) => scene.methods.map((method) => method.method);

/** A method with every option given, since the server spells out defaults and a form does not. @param {Method} method @returns {unknown[]} */
function spelt(method) {
  const values = Object.entries(methodEntry(method).options).map(([name, schema]) => {
    const value = /** @type {any} */ (method[name] ?? /** @type {any} */ (schema).default);
    return value?.method ? spelt(value) : value;
  });
  return [method.method, values];
}

/** Methods may come and go, but one that comes has its defaults. @param {Scene} from @param {Scene} to */
function keepsOptions(from, to) {
  if (from.methods === to.methods) return true;
  const [before, after] = [from.methods.map(spelt), to.methods.map(spelt)];
  if (same(namesIn(from), namesIn(to))) return same(before, after);
  const fresh = namesIn(to).map((method) => spelt({ method }));
  return after.every((method) => [...before, ...fresh].some((known) => same(known, method)));
}

/** A method that comes may not bring a start of its own. @param {Scene} from @param {Scene} to */
function keepsOwnStarts(from, to) {
  const [before, after] = [from.methods.map(ownStart), to.methods.map(ownStart)];
  if (before.length === after.length) return same(before, after);
  return after.every((start) => !start || before.some((known) => same(known, start)));
}

const FIELDS = ":is(input, select, textarea, button)";

/** For each lock: its name, whether a change respects it, and the controls that it switches off. @type {Record<Lock, {name: () => string, kept: (from: Scene, to: Scene) => boolean, controls: string}>} */
export const LOCKS = {
  problem: {
    name: () => t("the function"),
    kept: (from, to) => same(from.problem, to.problem) && from.seed === to.seed,
    controls: `#side > section:first-of-type ${FIELDS}:not(.coordinates *), .edge-handles button, .draw-edge`,
  },
  start: {
    name: () => t("the start"),
    kept: (from, to) => same(from.start ?? null, to.start ?? null) && keepsOwnStarts(from, to),
    controls: "button.start, #side :is(.coordinates, .own-start) input",
  },
  methods: {
    name: () => t("the methods"),
    kept: (from, to) => same(namesIn(from), namesIn(to)),
    controls: "#side :is(.adder, .card > header .tool)",
  },
  options: {
    name: () => t("their options"),
    kept: keepsOptions,
    controls: `#side .card .form ${FIELDS}, .panel.product .morph ${FIELDS}`,
  },
  stop: {
    name: () => t("when runs stop"),
    kept: (from, to) => same(from.stop, to.stop),
    controls: "#side > section:has(.cards) > .field input",
  },
};
// These open whole scenes, which would lift the locks.
const EXITS = ".presets button, .course-button";

/** @type {HTMLElement | null} */
let refusal = null;

/** @param {Scene} from @param {Scene} to */
function permits(from, to) {
  const { locked = [] } = from.view ?? {};
  // A challenge's tolerance is its goal.
  const isHeld = from.view?.budget && to.view.budget && (from.stop.tolerance ?? null) !== (to.stop.tolerance ?? null);
  const broken = isHeld ? "stop" : locked.find((lock) => !LOCKS[lock].kept(from, to) || !to.view.locked.includes(lock));
  // A drag asks many times a second.
  if (broken && !refusal?.isConnected) refusal = notify(t("This is locked: {part}.", { part: LOCKS[broken].name() }));
  return !broken;
}

/** Make the locked controls inert, and free those that no longer are. */
export function showLocks() {
  const { locked, budget } = state.scene.view;
  const selectors = locked.flatMap((lock) => [EXITS, LOCKS[lock].controls]);
  if (budget) selectors.push("#side .tolerance input");
  const wanted = new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
  for (const control of new Set([...wanted, ...document.querySelectorAll(".locked")])) {
    control.classList.toggle("locked", wanted.has(control));
    control.toggleAttribute("inert", wanted.has(control));
  }
}

guardEdits(permits);

// The address, a host page and a lesson may open any scene. Whatever else the student opens must keep the locks.
let fromWithin = false;

export function trustNextScene() {
  fromWithin = false;
}

for (const type of ["click", "keydown", "input", "change", "drop", "paste", "pointerdown"])
  addEventListener(type, () => (fromWithin = true), { capture: true });
for (const type of ["popstate", "message"]) addEventListener(type, trustNextScene, { capture: true });

let { scene, setup } = state;
on(["open"], () => {
  if (fromWithin && !permits(scene, state.scene)) Object.assign(state, { scene, setup });
});
on(["scene"], () => ({ scene, setup } = state));
