// The Share dialog. Its choices go into the link, and leave the scene on screen as it is.

import { dialog, h, setText } from "../dom.js";
import { KINDS } from "../panels/panels.js";
import { isOffline } from "../state/latest-request.js";
import { currentRow, pause } from "../state/playback.js";
import { lastRow } from "../state/runs.js";
import { addressOf } from "../state/scenes.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { choices } from "./choices.js";
import { copyText } from "./clipboard.js";
import { forRoom, isLocal, qrCode, servingHelp } from "./room.js";
import { preview, snippet } from "./slide.js";

/** @import { View } from "../protocol" */

export function whyNoLink() {
  return state.fault?.message ?? t("This scene is too large for a link. Export it as a file instead.");
}

/** A challenge needs the settings, or there would be nothing to meet it with. @param {View} view @returns {View} */
function forSlide(view) {
  const settings = view.budget && !view.controls.includes("settings");
  return { ...view, lesson: null, beat: 0, controls: settings ? [...view.controls, "settings"] : view.controls };
}

/** The view that was on screen when the dialog was last open, and what it made of that. @type {{onScreen: View, chosen: View} | null} */
let earlier = null;

/** Each choice stays until the same thing is changed on screen. @param {View} view @returns {View} */
function withEarlierChoices(view) {
  if (!earlier) return view;
  const { onScreen, chosen } = earlier;
  const keys = /** @type {(keyof View)[]} */ (Object.keys(chosen));
  const kept = keys.filter((key) => String(view[key]) === String(onScreen[key]));
  const merged = { ...view, ...Object.fromEntries(kept.map((key) => [key, chosen[key]])), embed: false };
  // The problem may be another by now.
  const fits = merged.panels.every((name) => KINDS[name].applies?.() ?? true);
  return { ...merged, panels: fits ? merged.panels : view.panels, step: Math.min(merged.step, lastRow()) };
}

/** Text with a button that copies it. */
export function copyBox() {
  const field = h("textarea", { readonly: true, rows: 2, "data-testid": "shared", onfocus: () => field.select() });
  const button = h("button", { type: "button", class: "primary", onclick: copy });
  const status = h("p", { role: "status" });

  async function copy() {
    const copied = await copyText(field.value);
    if (!copied) field.select();
    setText(status, copied ? t("Copied.") : t("The browser will not copy it. It is selected for you to copy."));
  }

  /** @param {string} action @param {string | null} text null until it is known @param {string} [remark] */
  function show(action, text, remark = "") {
    setText(button, action);
    setText(status, remark);
    field.ariaLabel = action;
    button.disabled = !text;
    if (text !== null) field.value = text;
  }

  return { element: h("div", { class: "share-copy" }, field, button, status), show, copy };
}

export function openShareDialog() {
  pause();
  const closer = new AbortController();
  const { scene } = state;
  /** @type {View} */
  const onScreen = { ...scene.view, step: currentRow(), embed: false };
  let view = withEarlierChoices(onScreen);

  const form = choices(() => view, change);
  const [box, code, slide] = [copyBox(), qrCode(closer.signal), preview(closer.signal)];
  const room = h(
    "div",
    { class: "share-room" },
    isLocal(location) && servingHelp(refresh, closer.signal),
    code.element,
  );
  const modes = [t("Link and QR code"), t("Embed in a slide")].map((name, index) =>
    h("button", { type: "button", onclick: () => change({ embed: index === 1 }) }, name),
  );

  /** @param {Partial<View>} parts */
  function change(parts) {
    view = { ...view, ...parts };
    refresh();
  }

  async function refresh() {
    const asked = view;
    const { embed, language } = asked;
    const action = embed ? t("Copy iframe") : t("Copy link");
    modes.forEach((mode, index) => mode.setAttribute("aria-pressed", String(index === Number(embed))));
    form.refresh();
    form.slideOnly.hidden = slide.element.hidden = !embed;
    room.hidden = embed;
    box.show(action, isOffline() ? "" : null);
    if (isOffline()) code.show(null);
    const address = await addressOf({ ...scene, view: embed ? forSlide(asked) : asked });
    if (asked !== view || closer.signal.aborted) return;
    if (!address) {
      room.hidden = slide.element.hidden = true;
      return box.show(action, "", whyNoLink());
    }
    const shared = forRoom(address);
    if (embed) {
      const remark = isLocal(new URL(shared)) ? t("The slide will work on this computer, while Thalweg runs.") : "";
      const lesson = asked.lesson ? t("An embed shows the scene without the lesson's text.") : "";
      box.show(action, snippet(shared, form.stops()), `${remark} ${lesson}`.trim());
      slide.show(address, language);
    } else {
      box.show(action, shared);
      code.show(shared);
    }
  }

  const element = dialog(
    t("Share"),
    h("div", { class: "segments share-modes" }, ...modes),
    h("div", { class: "share-result" }, box.element, room, slide.element),
    form.element,
  );
  element.classList.add("share");
  element.addEventListener("close", () => {
    earlier = { onScreen, chosen: view };
    closer.abort();
    element.remove();
  });
  code.show(null);
  refresh();
  element.showModal();
}
