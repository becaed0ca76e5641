// Loading whole scenes, and mirroring the current one in the address. Python reads and writes the links.

import { changeDetector } from "../memo.js";
import { LatestRequest, watchConnection, withUnasked } from "./latest-request.js";
import { markAdapted, markSuggested, suggestedIn } from "./rates.js";
import { edit, emit, runInputs, on, state, toTheEnd } from "./store.js";
import { keepEdits, keepUnsaved, unsaved } from "./unsaved.js";

/** @import { AdaptRequest, Fault, Scene, Setup, View } from "../protocol" */
/** @import { Numbered } from "./connection.js" */
/** @typedef {(fault: Fault | null) => void} Outcome */

/** @type {WeakMap<object, Outcome>} */
const outcomes = new WeakMap();
const runInputsChanged = changeDetector();
/** Whether the scene came from the address, so that writing it back must not add to the history. */
let fromAddress = true;

/** The scene before any edit that the adaptation under way knows nothing of. @type {Scene} */
let unedited;

/** An adapted scene, with whatever the user changed while it was on its way. @param {Scene} adapted @returns {Scene} */
function withLateEdits(adapted) {
  const [before, now] = [unedited, state.scene];
  unedited = adapted;
  const looks = Object.entries(now.view).filter(
    ([key, value]) => value !== before.view[/** @type {keyof View} */ (key)],
  );
  const aligned = adapted.methods.length === before.methods.length;
  const methods = now.methods.map((method) => (aligned && adapted.methods[before.methods.indexOf(method)]) || method);
  const moved = now.start !== before.start && now.start?.length === adapted.start?.length;
  return {
    ...adapted,
    start: moved ? now.start : adapted.start,
    methods: now.methods === before.methods ? adapted.methods : methods,
    stop: toTheEnd(now.stop === before.stop ? adapted.stop : now.stop),
    view: { ...adapted.view, ...Object.fromEntries(looks) },
  };
}

/** @param {Numbered} reply @param {object} asked @param {(scene: Scene) => Scene} [amend] */
function take(reply, asked, amend = (scene) => scene) {
  if (reply.type === "setup" && reply.scene) {
    describer.forget();
    state.setup = reply;
    state.scene = amend(reply.scene);
    state.mapView = null;
    outcomes.get(asked)?.(null);
    emit("open");
    // A late edit or a lock may have made another scene of it.
    const parts = (/** @type {Scene} */ scene) => [...runInputs(scene), scene.view.window, scene.view.panels];
    const [made, shown] = [parts(reply.scene), parts(state.scene)];
    withUnasked(reply.id, made.every((part, i) => part === shown[i]) ? reply.follows : [], () => edit({}));
  }
  if (reply.type === "error") outcomes.get(asked)?.(reply.error);
}

const opener = new LatestRequest("open", take);
const adapter = new LatestRequest("adapt", (reply, asked) => {
  const newest = asked === state.adapting;
  if (newest) state.adapting = null;
  take(reply, asked, (scene) => {
    markAdapted(scene, asked.retune === true ? [] : (asked.scene?.methods ?? []));
    return withLateEdits(scene);
  });
  if (newest) emit("adapted");
});

const describer = new LatestRequest("describe", (reply, { scene }) => {
  if (reply.type !== "setup" || !scene) return;
  // Playback that began at once must not keep the edit before it out of the address.
  if (scene !== state.scene) return void (state.playing && remember(reply, scene));
  // A plane that is fitted to the paths would turn after every drag, and the view must not jump.
  const held = String(scene.view.plane) === "path" || JSON.stringify(reply.cut) === JSON.stringify(state.setup.cut);
  state.setup = held ? { ...reply, cut: state.setup.cut, note: state.setup.note } : reply;
  remember(reply, scene);
  emit("scene");
});

/** The text box that was last typed in, or its dialog, until the user turns to something else. @type {{within: Element, hasEntry: boolean} | null} */
let spell = null;
for (const type of ["input", "pointerdown", "keydown", "drop", "popstate"]) {
  const note = (/** @type {Event} */ { target }) => {
    if (!(target instanceof Element && spell?.within.contains(target))) spell = null;
    if (type !== "input" || !(target instanceof Element)) return;
    if (!target.matches("input[type=text], textarea")) spell = null;
    else spell ??= { within: target.closest("dialog") ?? target, hasEntry: false };
  };
  addEventListener(type, note, { capture: true });
}

/** One spell of typing makes one entry, so that Back does not go through half-typed formulas and tables. */
function stillTyping() {
  const again = Boolean(spell?.hasEntry);
  if (spell) spell.hasEntry = true;
  return again;
}

/** @param {Setup} setup @param {Scene} scene */
function remember({ link }, scene) {
  // A frame's entries would join the host's history, where Back would undo a drag and not leave the page.
  const isNew = runInputsChanged(...runInputs()) && !fromAddress && window.parent === window && !stillTyping();
  fromAddress = false;
  // A link holds only the cells that are fitted, and some scenes fit in none. The history's own state survives a reload.
  const kept = { suggested: suggestedIn(scene), ...((link === null || "data" in scene.problem) && { scene }) };
  keepUnsaved(null);
  try {
    history[isNew ? "pushState" : "replaceState"](kept, "", `#${link ?? ""}`);
  } catch {
    // A sandboxed frame may not change its address, and has no use for it.
  }
}

/**
 * @param {{link?: string, scene?: Scene}} source @param {Outcome} [outcome]
 * @param {number[] | true} [suggested] the methods whose rates came with an example
 */
export function open(source, outcome, suggested = source.scene ? suggestedIn(source.scene) : []) {
  outcomes.set(source, (fault) => {
    if (!fault) markSuggested(state.scene, suggested);
    outcome?.(fault);
  });
  adapter.forget();
  state.adapting = null;
  opener.ask(source);
  emit("adapted");
}

/** Open a preset or a lesson's page, keeping how the user likes to see things. @param {Scene} scene @param {Outcome} [outcome] */
export function openExample(scene, outcome) {
  const { theme, language } = state.scene.view;
  open({ scene: { ...scene, view: { ...scene.view, theme, language } } }, outcome, true);
}

/** Open the scene in the address. @param {Outcome} outcome */
export function openAddress(outcome) {
  fromAddress = true;
  const { scene, problem, suggested } = unsaved() ?? history.state ?? {};
  const opened = (/** @type {Fault | null} */ fault) => {
    fromAddress = !fault;
    outcome(fault);
    if (problem && !fault) adapt(problem);
  };
  const isOpening = !scene && location.hash.length <= 1;
  open(scene ? { scene } : { link: location.hash }, opened, isOpening || (suggested ?? []));
}

/** A start that the scene holds only because of `editFit`. The user did not set it. @type {number[] | null} */
let heldStart = null;

/** Change a fit a little, as a drag does, without a new search for its start. @param {Scene["problem"]} problem */
export function editFit(problem) {
  const { scene, setup } = state;
  const holds = !scene.start && setup.variables.length > 0 && !scene.view.locked.includes("start");
  edit(holds ? { problem, start: (heldStart = setup.start) } : { problem });
}

/**
 * Change the problem, and keep whatever of the scene still makes sense. On a fault nothing changes.
 * @param {Partial<AdaptRequest["problem"]>} problem
 * @param {Outcome} [outcome]
 * @param {Partial<AdaptRequest>} [more]
 */
export function adapt(problem, outcome, more = {}) {
  const whole = /** @type {AdaptRequest["problem"]} */ (problem);
  const inSight = String((more.scene ?? state.scene).view.window) === String(state.scene.view.window);
  const grid = inSight ? state.mapView?.draft : null;
  const body = { scene: state.scene, problem: whole, retune: suggestedIn(more.scene ?? state.scene), grid, ...more };
  if (body.scene.start === heldStart) body.scene = { ...body.scene, start: undefined };
  if (outcome) outcomes.set(body, outcome);
  if (!adapter.pending) unedited = state.scene;
  state.adapting = body;
  adapter.ask(body);
  keepIfOffline();
  return body;
}

let offline = false;
watchConnection((status) => {
  offline = status === "offline";
  keepIfOffline();
});

function keepIfOffline() {
  if (offline) keepEdits();
}

on(["rest"], () => {
  keepIfOffline();
  if (!state.playing) describer.want([state.scene], { scene: state.scene });
});

/** @type {WeakMap<object, (link: string | null) => void>} */
const linkTakers = new WeakMap();
const linker = new LatestRequest("link", (reply, asked) => {
  if (reply.type !== "done") linkTakers.get(asked)?.(reply.type === "link" ? reply.link : null);
});

/** The address that opens a scene, or null where it is too large for one. @param {Scene} scene @returns {Promise<string | null>} */
export function addressOf(scene) {
  return new Promise((resolve) => {
    const body = { scene };
    linkTakers.set(body, (link) => resolve(link && new URL(`#${link}`, location.href).href));
    linker.ask(body);
  });
}
