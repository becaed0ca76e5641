// The postMessage API, as docs/embedding.md describes it.

import { currentRow, goTo } from "../state/playback.js";
import { lastRow } from "../state/runs.js";
import { open } from "../state/scenes.js";
import { look, state } from "../state/store.js";
import { t } from "../text.js";
import { runsArrived } from "./arrival.js";
import { autoplay, hold, playWhenSeen } from "./visibility.js";
import { hearHost, tellHost } from "./host.js";

/** @import { Fault } from "../protocol" */
/** @typedef {Fault | null | void} Outcome */

const PREFIX = "thalweg:";

/** @param {string} message @param {string | null} field @returns {Fault} */
const fault = (message, field) => ({ message, field, position: null });

/** @param {{scene?: any, link?: unknown}} command @returns {Promise<Outcome>} */
async function setScene({ scene, link }) {
  const source = scene ? { scene } : typeof link === "string" && link ? { link } : null;
  if (!source) return fault(t("Give a “scene” or a “link”."), "scene");
  const { embed, controls, theme, language } = state.scene.view;
  const refusal = await new Promise((/** @type {(fault: Fault | null) => void} */ resolve) => open(source, resolve));
  if (refusal) return refusal;
  // A scene that was not made for a slide takes on the look of the one that it replaces.
  if (embed && !state.scene.view.embed) look({ embed, controls, theme, language });
  await autoplay();
  return state.fault;
}

/** @param {{step?: any, inner?: any}} command @returns {Outcome} */
function setStep({ step, inner = 0 }) {
  for (const [name, value] of Object.entries({ step, inner })) {
    if (!Number.isSafeInteger(value) || value < 0)
      return fault(t("“{name}” must be a whole number, 0 or more.", { name }), name);
  }
  hold();
  goTo(step, inner);
}

/** @type {Record<string, (command: any) => Outcome | Promise<Outcome>>} */
const COMMANDS = {
  "thalweg:scene": setScene,
  "thalweg:step": setStep,
  "thalweg:play": playWhenSeen,
  "thalweg:pause": hold,
};

/** @param {{type: string}} command @returns {Promise<Outcome>} */
async function outcomeOf(command) {
  const { type } = command;
  if (!(type in COMMANDS)) {
    const known = Object.keys(COMMANDS).join(", ");
    return fault(t("There is no command “{type}”. There are: {known}.", { type, known }), "type");
  }
  try {
    return await COMMANDS[type](command);
  } catch (error) {
    // A message can hold what JSON cannot, such as a cycle.
    return fault(t("The command cannot be carried out. {reason}", { reason: String(error) }), null);
  }
}

const position = () => ({ step: currentRow(), steps: lastRow(), playing: state.playing });

/** @param {{type: string, id?: unknown}} command */
async function obey(command) {
  const error = await outcomeOf(command);
  const { id = null } = command;
  tellHost(error ? { type: "thalweg:error", id, error } : { type: "thalweg:done", id, ...position() });
}

/** @type {() => void} */
let begin = () => {};
/** Commands run one after another, and those that come while the page is being built wait for it. @type {Promise<void>} */
let queue = new Promise((resolve) => (begin = resolve));

hearHost((message) => {
  if (typeof message?.type === "string" && message.type.startsWith(PREFIX)) queue = queue.then(() => obey(message));
});

export async function takeCommands() {
  await runsArrived();
  tellHost({ type: "thalweg:ready", ...position() });
  begin();
}
