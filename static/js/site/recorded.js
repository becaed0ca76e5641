// What can be answered before the engine has started.

import { NO_RUN, answer } from "../exports/replay/answers.js";
import { runInputs, state } from "../state/store.js";
import { firstLink, recording } from "./recording.js";

/** @import { Reply, Scene } from "../protocol" */
/** @import { Outgoing } from "../state/connection.js" */

const ALWAYS_RECORDED = ["run", "detail", "landscape", "landmarks", "feasible"];
/** Requests that follow the player are recorded with another. @type {Record<string, string>} */
const FOLLOWING = { curves: "cloud", batch: "cloud", boundary: "examples" };

/** All that decides what is computed. @param {Scene} scene */
function inputs(scene) {
  const { plane, sweep, question, projection, seeds } = scene.view ?? {};
  return [...runInputs(scene), plane, sweep, question, projection, seeds];
}

/**
 * The recording's replies, or null if they would not be true of the scene as it now stands.
 * @param {Outgoing & {link?: string, name?: string, scene?: Scene}} message @returns {Reply[] | null}
 */
export function recordedAnswer(message) {
  const { type, link, scene, name } = message;
  const { setup, panels } = recording;
  if (type === "open")
    return (scene ? JSON.stringify(scene) === JSON.stringify(setup.scene) : link === firstLink) ? [setup] : null;
  if (type === "lesson") return recording.lesson && recording.lesson.listing.name === name ? [recording.lesson] : null;
  // Requests then hold their tables, until there is an engine to keep them.
  if (type === "keep") return [{ type: "kept", name: "" }];
  const [now, then] = [inputs(state.scene), inputs(setup.scene)];
  const unchanged =
    type === "landscape" ? now[0] === then[0] && now[5] === then[5] : now.every((part, i) => part === then[i]);
  const held = ALWAYS_RECORDED.includes(type) || (FOLLOWING[type] ?? type) in panels;
  if (!unchanged || !held) return null;
  const replies = answer(message);
  return replies.some((reply) => reply.type === "error" || (reply.type === "detail" && reply.run === NO_RUN))
    ? null
    : replies;
}
