// The top bar's buttons for sharing.

import { glyph, h, icon } from "../dom.js";
import { copyText } from "../embed/clipboard.js";
import { forRoom } from "../embed/room.js";
import { openShareDialog, whyNoLink } from "../embed/share-dialog.js";
import { isOffline } from "../state/latest-request.js";
import { addressOf } from "../state/scenes.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { notify } from "./notices.js";

const SHARE_ICON = "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2v2h-2zM18 18h2v2h-2zM20 14h.01M14 20h.01";

async function copyLink() {
  // There it says why there is no link, and shows one as soon as there is.
  if (isOffline()) return openShareDialog();
  const address = await addressOf({ ...state.scene, view: { ...state.scene.view, embed: false } });
  if (!address) notify(whyNoLink());
  else if (await copyText(forRoom(address))) notify(t("The link is copied."));
  else openShareDialog();
}

/** @param {SVGElement} picture @param {string} label @param {() => void} act */
function button(picture, label, act) {
  return h(
    "button",
    { type: "button", class: "quiet sharing", title: label, onclick: act },
    picture,
    h("span", {}, label),
  );
}

export function shareButtons() {
  return [button(icon("link"), t("Copy link"), copyLink), button(glyph(SHARE_ICON), t("Share"), openShareDialog)];
}
