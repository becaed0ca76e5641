// Edits made while the server is away. No link can be written then, and a failed reload clears the history's state.

/** @import { Scene } from "../protocol" */

// The address tells the frames of one tab apart.
const key = () => `thalweg-unsaved:${location.href}`;

/** @param {Scene | null} scene null once the address holds it */
export function keepUnsaved(scene) {
  try {
    if (scene) sessionStorage.setItem(key(), JSON.stringify(scene));
    else sessionStorage.removeItem(key());
  } catch {
    // A sandboxed frame has no storage, and a large table may not fit in it.
  }
}

/** @returns {Scene | null} */
export function unsaved() {
  try {
    return JSON.parse(sessionStorage.getItem(key()) ?? "null");
  } catch {
    return null;
  }
}
