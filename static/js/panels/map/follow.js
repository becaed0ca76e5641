// Brings the paths back on to the map when a typed number has moved them off it. A drag never moves the map.

import { changeDetector } from "../../memo.js";
import { LatestRequest } from "../../state/latest-request.js";
import { ownStart } from "../../state/runs.js";
import { look, on, state } from "../../state/store.js";

/** @import { Window } from "../../draw/geometry.js" */
/** @import { Plot } from "../../draw/plot.js" */

/** @param {Plot} plot @param {AbortSignal} signal */
export function followTyping(plot, signal) {
  const changed = changeDetector();
  const moved = () => changed(state.scene.problem, state.scene.start, String(state.scene.methods.map(ownStart)));
  let [typing, due] = [false, false];
  /** The user's own window, to which the map returns once the paths fit it again. @type {{window: Window, seen: Window}} */
  let own;
  /** The window that was last set here. @type {Window | undefined} */
  let chosen;

  const request = new LatestRequest(
    "frame",
    (reply, { scene }) => {
      const now = state.scene;
      const current =
        scene?.problem === now.problem &&
        scene.start === now.start &&
        scene.methods === now.methods &&
        scene.view.window === now.view.window;
      if (reply.type === "frame" && current) look({ window: (chosen = reply.window ?? own.window) });
    },
    signal,
  );

  for (const type of ["input", "change", "pointerdown", "keydown"]) {
    const note = (/** @type {Event} */ { target }) =>
      (typing = target instanceof HTMLInputElement && target.matches(".number"));
    addEventListener(type, note, { capture: true, signal });
  }
  moved();
  // A scene that Python has opened or adapted comes with its window.
  on(["open"], () => (moved(), (due = false)), signal);
  on(["scene"], () => moved() && (due = typing), signal);
  on(
    ["rest"],
    () => {
      const { scene, setup } = state;
      if (!due || !scene.view.window || !plot.visible) return;
      due = false;
      if (scene.view.window !== chosen) own = { window: scene.view.window, seen: plot.window };
      request.ask({ scene, cut: setup.cut, window: own.seen });
    },
    signal,
  );
}
