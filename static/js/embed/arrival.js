// Knows when the runs of the scene that was last opened are all there.

import { on, state } from "../state/store.js";

let pathsCame = false;
/** The scene before may have left a fault, which stands until new paths come. */
let oldFault = state.fault;
on(["open"], () => {
  pathsCame = false;
  oldFault = state.fault;
});
on(["paths"], () => (pathsCame = true));

/** Settles when every run has its verdict, or the scene has been refused. @returns {Promise<void>} */
export function runsArrived() {
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const check = () => {
      const refused = state.fault !== null && state.fault !== oldFault;
      if (!refused && !(pathsCame && state.runs.every((run) => run.verdict))) return;
      waiting.abort();
      resolve();
    };
    on(["paths", "rows", "picture"], check, waiting.signal);
    check();
  });
}
