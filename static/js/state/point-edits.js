// Edits of single data points. Each builds on the table that the one before gave, so they go one at a time.

import { LatestRequest } from "./latest-request.js";
import { editFit } from "./scenes.js";
import { state } from "./store.js";

/** With no row it adds a point, and with no place it deletes one. @typedef {{row?: number, place?: number[]}} PointEdit */

/** @param {(refusal: string) => void} onRefusal @param {AbortSignal} signal */
export function pointEdits(onRefusal, signal) {
  /** @type {PointEdit[]} */
  let queue = [];
  /** The problems that these edits have made. @type {WeakSet<object>} */
  const made = new WeakSet();
  const request = new LatestRequest(
    "point",
    (reply, { problem }) => {
      if (reply.type === "edited" && problem && problem === state.scene.problem) {
        const edited = { ...problem, data: reply.data };
        made.add(edited);
        editFit(edited);
      } else if (reply.type !== "done") queue = [];
      if (reply.type === "error") onRefusal(reply.error.message);
      next();
    },
    signal,
  );

  function next() {
    const { problem } = state.scene;
    if (queue.length > 0 && !request.pending && problem.kind === "fit") request.ask({ problem, ...queue.shift() });
  }

  return {
    /** @param {PointEdit} change */
    send(change) {
      const last = queue.at(-1);
      if (last?.place && change.place && change.row !== undefined && last.row === change.row) queue.pop();
      queue.push(change);
      next();
    },
    pending: () => queue.length > 0 || request.pending,
    made: (/** @type {object} */ problem) => made.has(problem),
  };
}
