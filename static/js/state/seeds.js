// The stochastic runs again under other seeds, if the view asks for them.

import { LatestRequest } from "./latest-request.js";
import { namesFor, optionOf } from "./options.js";
import { projectionInputs } from "./projection.js";
import { emit, on, state } from "./store.js";

/** @import { Repeat, Scene } from "../protocol" */

/** @type {Repeat[]} */
const NONE = [];
/** @type {{inputs: unknown[], repeats: Repeat[]} | null} */
let found = null;

/** @param {Scene} scene */
const inputsOf = (scene) => [...projectionInputs(scene), scene.view.seeds];

const request = new LatestRequest("seeds", (reply, { scene }) => {
  if (reply.type !== "repeats" || !scene) return;
  found = { inputs: inputsOf(scene), repeats: reply.repeats };
  emit("picture");
});

/** Whether any run on screen draws batches or noise. */
export const anyStochastic = () =>
  state.runs.some(({ method }) =>
    ["noise", "batch_size"].flatMap((option) => namesFor(method, option)).some((name) => optionOf(method, name)),
  );

/** Those of the scene as it now stands. */
export function repeats() {
  const now = inputsOf(state.scene);
  return found?.inputs.every((part, i) => part === now[i]) ? found.repeats : NONE;
}

on(["rest", "picture", "frame"], () => {
  const { scene, setup } = state;
  const ready = (!state.busy || state.playing) && state.runs.every((run) => run.verdict);
  if (scene.view?.seeds > 1 && ready && anyStochastic()) request.want(inputsOf(scene), { scene, cut: setup.cut });
});
