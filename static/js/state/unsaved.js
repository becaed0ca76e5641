// Edits made while the server is away. No link can be written then, and a failed reload clears the history's state.

import { suggestedIn } from "./rates.js";
import { state } from "./store.js";

/** @import { AdaptRequest, Scene } from "../protocol" */
/** `problem` was typed, and has not been answered. @typedef {{scene: Scene, problem?: AdaptRequest["problem"], suggested: number[]}} Unsaved */

// The address tells the frames of one tab apart.
const key = () => `thalweg-unsaved:${location.href}`;

/** @param {Unsaved | null} edits null once the address holds them */
export function keepUnsaved(edits) {
  try {
    if (edits) sessionStorage.setItem(key(), JSON.stringify(edits));
    else sessionStorage.removeItem(key());
  } catch {
    // A sandboxed frame has no storage, and a large table may not fit in it.
  }
}

export function keepEdits() {
  const { scene, adapting } = state;
  if (scene.view) keepUnsaved({ scene, problem: adapting?.problem, suggested: suggestedIn(scene) });
}

/** @returns {Unsaved | null} */
export function unsaved() {
  try {
    return JSON.parse(sessionStorage.getItem(key()) ?? "null");
  } catch {
    return null;
  }
}
