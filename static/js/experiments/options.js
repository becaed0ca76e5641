// A method's option by its dotted name, which may lead into a method inside it.

import { offerOf } from "../state/runs.js";
import { spoken } from "../text.js";

/** @import { Method } from "../state/runs.js" */

/** @param {Method} method @param {string} option @returns {any} */
function given(method, option) {
  return method[option] ?? /** @type {any} */ (offerOf(method).options[option])?.default;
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

/** @param {string} name */
export function optionName(name) {
  return name.split(".").map(spoken).join(": ");
}
