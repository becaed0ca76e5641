// Starts the page in a notebook: a replay, which turns live once the kernel answers.

import "../main.js";
import { notify, standingNotice } from "../controls/notices.js";
import { byId, h, setText } from "../dom.js";
import { runsArrived } from "../embed/arrival.js";
import { replaying } from "../exports/replay/recording.js";
import { open } from "../state/scenes.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { kernel } from "./kernel.js";

/** @import { Scene } from "../protocol" */
/** @import { KernelStatus } from "./kernel.js" */

const heading = h("p", { class: "replay-heading kernel-status" });
const trouble = standingNotice();

/** @param {KernelStatus} status */
function tell(status) {
  if (!replaying.signal.aborted)
    return setText(heading, status === "silent" ? t("A recording, until the kernel answers.") : "");
  setText(heading, status === "answering" ? t("Live: the kernel computes each change.") : "");
  if (status === "silent") trouble(t("The kernel is busy or has stopped. The picture will follow when it answers."));
  else trouble(status === "gone" ? t("The kernel has gone. Run the cell again.") : null);
}

/** @param {Scene["problem"]} problem */
function goLive(problem) {
  // The history has the scene from before a change of language.
  const scene = history.state?.scene ?? { ...state.scene, problem };
  open({ scene }, (fault) => {
    if (fault) return notify(t("This stays a recording. {reason}", { reason: fault.message }), { stays: true });
    replaying.abort();
    tell("answering");
  });
}

document.documentElement.classList.add("notebook");
runsArrived().then(() => {
  byId("top").append(heading);
  kernel.connect(goLive, tell);
});
