// The player's keys, and what keeps stray keys and clicks from the other controls.

import { currentRow, goTo, stepInside, togglePlay } from "../state/playback.js";
import { lastRow } from "../state/runs.js";
import { guardLists } from "./lists.js";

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
  if (takesText(target)) return true;
  if (key === " ") return target.matches("button:not(.start), select, summary, [type=checkbox]");
  return target.matches("[type=range]:not(.scrubber)") || (target.matches("select, .work") && /Up|Down/.test(key));
}

/** What is meant to be pressed again and again. */
const REPEATABLE = ".transport .tool:not(.play), .panel :is(.plot, header .tool:not(summary)), input, textarea";

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target, repeat } = event;
  if (key === "Escape") closeMenus(null);
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  // A key that is held would go on to press whatever takes the button's place.
  if (repeat && key === "Enter" && target instanceof Element && !target.closest(REPEATABLE)) event.preventDefault();
  if (spokenFor(event) || !isPlayerKey(key)) return;
  event.preventDefault();
  if (!(repeat && key === " ")) KEYS[key]();
}

/** The second half of a double click lands on whatever the first half put there. @param {MouseEvent} event */
function dropSecondClick(event) {
  if (event.detail !== 2 || !(event.target instanceof Element) || event.target.closest(REPEATABLE)) return;
  event.preventDefault();
  event.stopPropagation();
}

export function listenToKeys() {
  const first = { capture: true };
  let pointed = false;
  /** After a click the keys are the player's again. This goes first, or a dialog would hand the focus back as it closed. */
  function release() {
    const used = document.activeElement;
    if (pointed && used instanceof HTMLElement && !used.closest("dialog, .plot")) used.blur();
  }
  addEventListener("keydown", () => (pointed = false), first);
  addEventListener("keydown", onKey);
  guardLists();
  addEventListener("pointerdown", () => (pointed = true), first);
  for (const type of ["pointerdown", "focusin"])
    addEventListener(type, (event) => closeMenus(/** @type {Node} */ (event.target)), first);
  addEventListener("click", dropSecondClick, first);
  addEventListener("click", () => document.activeElement?.matches("button, summary") && release(), first);
  addEventListener("change", () => document.activeElement?.matches("select, [type=checkbox]") && release(), first);
}

/** @param {Node | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]"))
    if (!menu.contains(except)) {
      if (!except && menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
      menu.removeAttribute("open");
    }
}
