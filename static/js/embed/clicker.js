// Leaves the keyboard to the host, so that a clicker still turns slides after a drag.

import { isPlayerKey, takesText } from "../controls/keys.js";
import { h, icon, setText } from "../dom.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { tellHost } from "./host.js";

const NEVER_RELAYED = ["Tab", "Enter"];

/** Whether the focus came with a click. Somebody who tabs into the frame means to work it by keyboard. */
let pointed = false;

const focusIsIncidental = () => pointed && state.scene.view.embed;

/** @param {KeyboardEvent} event */
function isForHost(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || NEVER_RELAYED.includes(key)) return false;
  const { embed, lesson } = state.scene.view;
  // The whole page turns a lesson's beats with these.
  if (key === "PageUp" || key === "PageDown") return embed || !lesson;
  if (takesText(target) || (key === "Escape" && document.querySelector("details.menu[open]"))) return false;
  return focusIsIncidental() || !(isPlayerKey(key) || target instanceof HTMLSelectElement);
}

/** This serves hosts that hear no messages too, and decks that unload a frame while it has the focus. */
function handBackFocus() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  window.parent.focus();
}

/** @param {KeyboardEvent} event */
function relay(event) {
  if (!isForHost(event)) return;
  const { key, code, keyCode, target } = event;
  event.stopImmediatePropagation();
  // A control would act on the key. Anywhere else its default is to scroll the host, which is wanted.
  if (target instanceof Element && target.matches("input, select, button, summary")) event.preventDefault();
  const leaving = key === "Escape" && !pointed && state.scene.view.embed;
  handBackFocus();
  // In a deck Escape would also open the overview.
  if (leaving) return;
  tellHost({ type: "thalweg:key", key, code, keyCode });
  // reveal.js calls any of its methods that a message names, so a deck needs no script of its own.
  tellHost(JSON.stringify({ method: "triggerKey", args: [keyCode] }));
}

/** Says how to get at the player's keys, and which they are. */
function keysButton() {
  const words = h("span");
  const button = h("button", { type: "button", class: "tool keys", "data-testid": "keys" }, icon("keyboard"), words);
  button.title = t("Click here, or Tab into the frame, to use ← → ↑ ↓ and Space. Esc gives the keys back.");
  function refresh() {
    const held = document.hasFocus() && !pointed;
    button.ariaPressed = String(held);
    setText(words, held ? t("← → Esc") : t("Keys"));
  }
  button.addEventListener("click", () => {
    pointed = false;
    // The button would take Space for itself.
    /** @type {HTMLElement} */ (document.querySelector(".scrubber")).focus({ preventScroll: true });
    refresh();
  });
  for (const type of ["focus", "blur", "keyup", "pointerdown"]) addEventListener(type, refresh);
  refresh();
  return button;
}

export function shareKeyboard() {
  document.querySelector(".transport")?.append(keysButton());
  const first = { capture: true };
  addEventListener("keydown", relay, first);
  addEventListener("keyup", (event) => event.key === "Tab" && (pointed = false), first);
  addEventListener("pointerdown", () => (pointed = true), first);
  addEventListener(
    "pointerup",
    () => {
      const focused = document.activeElement;
      if (focusIsIncidental() && !takesText(focused) && !(focused instanceof HTMLSelectElement)) handBackFocus();
    },
    first,
  );
}
