// The player's keys.

import { currentRow, goTo, stepInside, togglePlay } from "../state/playback.js";
import { lastRow } from "../state/runs.js";

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": togglePlay,
  ArrowLeft: () => goTo(currentRow() - 1),
  ArrowRight: () => goTo(currentRow() + 1),
  ArrowUp: () => stepInside(-1),
  ArrowDown: () => stepInside(1),
  Home: () => goTo(0),
  End: () => goTo(lastRow()),
};

/** @param {string} key */
export function isPlayerKey(key) {
  return key in KEYS;
}

/** Whether an element is a text field, or in a dialog, where every key is its own. @param {EventTarget | null} target */
export function takesText(target) {
  return (
    target instanceof Element && target.closest("dialog, textarea, input:not([type=range], [type=checkbox])") !== null
  );
}

/** Whether the element that has the focus has its own use for a key. @param {KeyboardEvent} event */
function spokenFor({ target, key }) {
  if (!(target instanceof HTMLElement)) return false;
  if (takesText(target) || target.matches("select")) return true;
  if (key === " ") return target.matches("button:not(.start), summary, [type=checkbox]");
  return target.matches("[type=range]:not(.scrubber)") || (target.matches(".work") && /Up|Down/.test(key));
}

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") closeMenus(null);
    if (
      event.defaultPrevented ||
      event.altKey ||
      event.ctrlKey ||
      event.metaKey ||
      spokenFor(event) ||
      !isPlayerKey(event.key)
    )
      return;
    event.preventDefault();
    KEYS[event.key]();
  });
  addEventListener("pointerdown", (event) => closeMenus(/** @type {Node} */ (event.target)), { capture: true });
  // After a click, Space should play and not press the same button again.
  addEventListener("click", (event) => {
    const button = event.detail > 0 && event.target instanceof Element && event.target.closest("button:not(.start)");
    if (button instanceof HTMLElement && !button.closest("dialog")) button.blur();
  });
}

/** @param {Node | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]"))
    if (!menu.contains(except)) menu.removeAttribute("open");
}
