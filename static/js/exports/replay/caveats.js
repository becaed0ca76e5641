// Says in the page what a replay does not hold.

import { byId, h, setText } from "../../dom.js";
import { on, state } from "../../state/store.js";
import { showCount, t } from "../../text.js";
import { NO_RUN, covers, mapFor, panelReplies } from "./answers.js";
import { lastRows, recording, replaying } from "./recording.js";

// Magnified beyond this, the landscape's grid begins to show.
const SHARP_UP_TO = 6;

const heading = h("p", { class: "replay-heading" });
const rowsNote = h("p", { class: "replay-rows" });
const lessonNote = h("p", { class: "replay-lesson" });
const mapNote = h("p", { class: "plot-note replay-map" });

function mapCaveat() {
  const seen = state.mapView?.window;
  if (!seen) return "";
  const { window } = mapFor(seen);
  if (!covers(window, seen)) return t("The landscape was not recorded this far out.");
  const coarse = window[1] - window[0] > SHARP_UP_TO * (seen[1] - seen[0]);
  return coarse ? t("The landscape was not recorded this finely; the paths are exact.") : "";
}

/** @param {Element | null} host @param {HTMLElement} note @param {string} words */
function say(host, note, words) {
  setText(note, words);
  if (note.parentElement !== host) host?.append(note);
}

/** @type {Map<string, HTMLElement>} */
const experimentNotes = new Map();

/** @param {string} panel */
function tellOfExperiment(panel) {
  const share = panelReplies(panel, state.scene.view)?.find((reply) => reply.type === "progress")?.share ?? 1;
  const note = experimentNotes.get(panel) ?? h("p", { class: "plot-note" });
  experimentNotes.set(panel, note);
  const words = share < 1 ? t("Only the first, coarse part of this experiment was recorded.") : "";
  say(document.querySelector(`.${panel} .plot`), note, words);
}

function tellOfLesson() {
  const { beat } = recording.setup.scene.view;
  const words = t("Only the scene of page {page} was recorded, and is still shown.", { page: beat + 1 });
  say(document.querySelector("#lesson > header"), lessonNote, state.scene.view.beat === beat ? "" : words);
}

function tell() {
  tellOfLesson();
  Object.keys(recording.panels).forEach(tellOfExperiment);
  const count = showCount(Math.max(0, ...lastRows));
  say(document.querySelector("#top"), heading, t("A recording: play, step and zoom. Its settings are fixed."));
  say(document.querySelector(".map .plot"), mapNote, mapCaveat());
  if (recording.shortened)
    say(byId("player"), rowsNote, t("Only the first {count} steps of a run were recorded.", { count }));
  // The style sheet writes this over the panels that are left empty.
  const missing = state.detail?.run === NO_RUN ? JSON.stringify(t("These details were not recorded.")) : null;
  byId("panels").style.setProperty("--unrecorded", missing);
}

on(["paths", "picture", "rest"], tell, replaying.signal);
replaying.signal.addEventListener("abort", () => {
  for (const note of [heading, rowsNote, mapNote, ...experimentNotes.values()]) note.remove();
});
