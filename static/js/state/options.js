// A method's option by its dotted name, which may lead into a method inside it.

import { methodEntry } from "./runs.js";
import { spoken } from "../text.js";

/** @import { Method } from "./runs.js" */

/** @param {Method} method @param {string} option @returns {any} */
function given(method, option) {
  return method[option] ?? /** @type {any} */ (methodEntry(method).options[option])?.default;
}

/** @param {Method | undefined} method @param {string} name @returns {number | null} */
export function optionOf(method, name) {
  return name.split(".").reduce((/** @type {any} */ owner, option) => owner && given(owner, option), method) ?? null;
}

/** @param {Method} method @param {string} name @param {number | undefined} value @returns {Method} */
export function withOption(method, name, value) {
  const [option, ...rest] = name.split(".");
  const inner = rest.length > 0 && given(method, option);
  return { ...method, [option]: inner ? withOption(inner, rest.join("."), value) : value };
}

/** Every dotted name that leads to an option of this name. @param {Method} method @param {string} wanted @returns {string[]} */
export function namesFor(method, wanted) {
  return Object.keys(methodEntry(method).options).flatMap((option) => {
    const inner = given(method, option);
    if (inner?.method) return namesFor(inner, wanted).map((name) => `${option}.${name}`);
    return option === wanted ? [option] : [];
  });
}

/** @param {string} name */
export function optionName(name) {
  return name.split(".").map(spoken).join(": ");
}
