// A drop-down list acts on a choice, and never on the keys that look through it.

import { delay } from "../dom.js";

// A choice is followed at once by a click or by its key coming up, unless the system's own menu swallows both.
const PATIENCE_MS = 2000;

/** The list that the keyboard is looking through, and what it showed before. @type {{list: HTMLSelectElement, value: string} | null} */
let browsed = null;

/** A closed list would take another choice at each arrow and letter. These open it, or do nothing. @param {KeyboardEvent} event */
function openByKey(event) {
  const { key, target: list } = event;
  if (!(list instanceof HTMLSelectElement) || event.ctrlKey || event.metaKey) return;
  browsed = { list, value: list.value };
  const vertical = key === "ArrowUp" || key === "ArrowDown";
  // Safari has no `showPicker`, and opens the list on these two by itself.
  if (event.altKey || (vertical && !list.showPicker)) return;
  const opens = vertical || /^\S$/.test(key);
  if (opens || /^(Arrow|Page|Home|End)/.test(key)) event.preventDefault();
  try {
    if (opens) list.showPicker();
  } catch {
    // A frame on another site may not open it. Space still does.
  }
}

/** Chromium takes the highlighted choice even on Escape, and tells of that key only as it comes up. @param {Event} event */
async function chooseUnlessEscaped(event) {
  if (event.target !== browsed?.list || !event.isTrusted) return;
  event.stopPropagation();
  const [{ list, value }, chosen] = [browsed, browsed.list.value];
  const endings = ["keyup", "click"].map(
    (type) => new Promise((resolve) => addEventListener(type, resolve, { once: true })),
  );
  const escaped = (await Promise.race([...endings, delay(PATIENCE_MS)]))?.key === "Escape";
  list.value = escaped ? value : chosen;
  if (!escaped) list.dispatchEvent(new Event("change", { bubbles: true }));
}

export function guardLists() {
  addEventListener("keydown", openByKey);
  addEventListener("pointerdown", () => (browsed = null), { capture: true });
  addEventListener("change", chooseUnlessEscaped, { capture: true });
}
