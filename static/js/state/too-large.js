// The engine cannot say which message was too long, so the page refuses it first.

import { t } from "../text.js";
import { state } from "./store.js";

/** The reply to a message that is over the limit. @param {number} id @param {string} text @returns {import("./connection.js").Numbered | null} */
export function tooLarge(id, text) {
  // Until the catalogue comes, only a link is sent.
  const most = state.catalogue.most_bytes ?? Infinity;
  // A character takes up to three bytes.
  if (3 * text.length <= most || new Blob([text]).size <= most) return null;
  const message = t("That is too large to send: the limit is {limit} MB.", { limit: most / 1e6 });
  return { id, type: "error", error: { message, field: null, position: null } };
}
