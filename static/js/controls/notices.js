// Short messages over the foot of the page.

import { byId, h, iconButton, setText } from "../dom.js";
import { t } from "../text.js";

const PASSING_MS = 3500;

/** A message that passes by itself or, if it `stays`, when it is closed. @param {string} message */
export function notify(message, { stays = false } = {}) {
  const notice = h("p", { class: "notice" }, h("span", {}, message));
  if (stays) notice.append(iconButton("close", t("Close"), () => notice.remove()));
  else setTimeout(() => notice.remove(), PASSING_MS);
  byId("notices").append(notice);
  return notice;
}

/** A message that shows for as long as its cause lasts. Set it to null when that is over. */
export function standingNotice() {
  const notice = h("p", { class: "notice warning" });
  return (/** @type {string | null} */ message) => {
    if (message === null) return notice.remove();
    setText(notice, message);
    if (!notice.isConnected) byId("notices").append(notice);
  };
}
