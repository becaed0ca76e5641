// Controls, and two ways to put them together.

import { fill } from "../dom.js";
import { changeDetector } from "../memo.js";

/** A piece of the page that shows part of the state. @typedef {{element: HTMLElement, refresh: () => void}} Control */

/** Several controls as one. @param {HTMLElement} element @param {Control[]} controls @returns {Control} */
export function group(element, controls) {
  element.append(...controls.map((control) => control.element));
  return { element, refresh: () => controls.forEach((control) => control.refresh()) };
}

/**
 * A control that is built again only when `key` changes, so that a slider is never replaced under the hand.
 * @param {HTMLElement} element @param {() => string} key @param {() => Control[]} build @returns {Control}
 */
export function rebuilt(element, key, build) {
  const changed = changeDetector();
  /** @type {Control[]} */
  let controls = [];
  function refresh() {
    if (changed(key())) {
      const focusable = () => [...element.querySelectorAll("input, select, button, summary")];
      const focused = focusable().findIndex((each) => each === document.activeElement);
      controls = build();
      fill(element, ...controls.map((control) => control.element));
      /** @type {HTMLElement | undefined} */ (focusable()[Math.min(focused, focusable().length - 1)])?.focus();
    }
    for (const control of controls) control.refresh();
  }
  return { element, refresh };
}
