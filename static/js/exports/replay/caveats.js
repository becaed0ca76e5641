// Says in the page what a replay does not hold.

import { byId, h, setText } from "../../dom.js";
import { on, state } from "../../state/store.js";
import { t } from "../../text.js";
import { NO_RUN, covers, groundFor } from "./answers.js";
import { lastRows, recording } from "./recording.js";

// Magnified beyond this, the ground's grid begins to show.
const SHARP_UP_TO = 6;

const heading = h("p", { class: "replay-heading" });
const note = h("p", { class: "replay-note", role: "status" });

function groundCaveat() {
  const seen = state.sight?.window;
  if (!seen) return "";
  const { window } = groundFor(seen);
  if (!covers(window, seen)) return t("The ground was not recorded this far out.");
  const coarse = window[1] - window[0] > SHARP_UP_TO * (seen[1] - seen[0]);
  return coarse ? t("The ground was not recorded this finely; the paths are exact.") : "";
}

function tell() {
  const rows = recording.shortened
    ? t("Only the first {count} steps of a run were recorded.", { count: Math.max(...lastRows) })
    : "";
  setText(heading, t("A recording: play, step and zoom. Its settings are fixed."));
  setText(note, [rows, groundCaveat()].filter(Boolean).join(" "));
  if (!heading.isConnected) document.querySelector("#top h1")?.after(heading);
  if (!note.isConnected) byId("notices").append(note);
  // The style sheet writes this over the panels that are left empty.
  const missing = state.detail?.run === NO_RUN ? JSON.stringify(t("These details were not recorded.")) : null;
  byId("panels").style.setProperty("--unrecorded", missing);
}

on(["paths", "picture", "rest"], tell);
