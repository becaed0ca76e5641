// The link that a student hands in. It is shown as well as copied, since a frame may be refused the clipboard.

import { dialog, h } from "../dom.js";
import { forRoom } from "../embed/room.js";
import { copyBox, whyNoLink } from "../embed/share-dialog.js";
import { addressOf } from "../state/scenes.js";
import { state } from "../state/store.js";
import { t } from "../text.js";

/** @param {string} progress how the challenge stands */
export async function handIn(progress) {
  const box = copyBox();
  const advice = t(
    "Paste this link where your teacher collects the work. It holds your settings, which are run again.",
  );
  const element = dialog(t("Hand in"), h("p", {}, h("b", {}, progress)), h("p", {}, advice), box.element);
  element.classList.add("hand-in");
  element.addEventListener("close", () => element.remove());
  box.show(t("Copy link"), null);
  element.showModal();
  const address = await addressOf({ ...state.scene, view: { ...state.scene.view, embed: false } });
  box.show(t("Copy link"), address ? forRoom(address) : "", address ? "" : whyNoLink());
  if (address && element.open) box.copy();
}
