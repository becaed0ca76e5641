// Which rates came with an example. Those are chosen again for another problem, and the user's own stay.

import { namesFor, optionOf } from "./options.js";

/** @import { Scene } from "../protocol" */
/** @import { Method } from "./runs.js" */

/** An edit makes a new method, so whatever the user sets is not in here. @type {WeakSet<Method>} */
const suggested = new WeakSet();

/** @param {Method} method */
const ratesOf = (method) => String(namesFor(method, "rate").map((name) => optionOf(method, name)));

/** The indices of the methods whose rates came with an example. A file or a message may hold anything. @param {Scene} scene */
export function suggestedIn({ methods }) {
  return Array.isArray(methods) ? methods.flatMap((method, index) => (suggested.has(method) ? [index] : [])) : [];
}

/** @param {Scene} scene @param {number[] | true} which of its methods, or all */
export function markSuggested({ methods }, which) {
  methods.forEach((method, index) => (which === true || which.includes(index)) && suggested.add(method));
}

/** After a change of problem, every rate is a suggestion but those that were `kept`. @param {Scene} scene @param {Method[]} kept */
export function markAdapted({ methods }, kept) {
  const own = kept.filter((method) => !suggested.has(method)).map(ratesOf);
  for (const method of methods) if (!own.includes(ratesOf(method))) suggested.add(method);
}

/** A change to another option does not make the rate the user's. @param {Method} before @param {Method} after */
export function markEdited(before, after) {
  if (suggested.has(before) && ratesOf(before) === ratesOf(after)) suggested.add(after);
}
