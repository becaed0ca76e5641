// Answers the page's requests from the recording.

import { t } from "../../text.js";
import { lastRows, recording } from "./recording.js";

/** @import { Detail, Reply, Scene, View } from "../../protocol" */
/** @typedef {{type: string, scene?: Scene, window?: number[], ahead?: boolean}} Asked */

// The panels have nothing to say about a run that does not exist. Of a real one they would say that its step is empty.
export const NO_RUN = -1;

/** What clears the data panel at a step that was not recorded. @type {Record<string, object>} */
const BLANKS = { curves: { type: "curves", curves: [], residuals: [] }, batch: { type: "lit", points: [], size: 0 } };

export const cannotRecompute = () => t("This is a recording, which cannot compute anything new.");

/** @param {string} message @returns {Reply} */
const refusal = (message) => ({ type: "error", error: { message, field: null, position: null } });

/** @param {View} view */
const focusOf = (view) => Math.max(0, Math.min(view.run, lastRows.length - 1));

/** @param {number[]} outer @param {number[]} inner */
export const covers = (outer, inner) =>
  outer[0] <= inner[0] && outer[1] >= inner[1] && outer[2] <= inner[2] && outer[3] >= inner[3];

/** The finest landscape that fills a window, or else the widest. @param {number[]} window */
export function mapFor(window) {
  const area = (/** @type {{window: number[]}} */ { window: [left, right, bottom, top] }) =>
    (right - left) * (top - bottom);
  const maps = recording.maps.toSorted((a, b) => area(a) - area(b));
  return maps.find((map) => covers(map.window, window)) ?? maps[maps.length - 1];
}

/** @param {(string | number)[]} key @returns {any} */
function recordedStep(...key) {
  const { steps, parts } = recording.details;
  const fields = steps[key.join(" ")];
  return fields && Object.fromEntries(Object.entries(fields).map(([name, place]) => [name, parts[place]]));
}

/** @param {string} type @param {number} run @param {number} row */
function nearestRecorded(type, run, row) {
  const rows = Object.keys(recording.details.steps)
    .filter((key) => key.startsWith(`${type} ${run} `))
    .map((key) => Number(key.split(" ")[2]));
  return rows.toSorted((a, b) => Math.abs(a - row) - Math.abs(b - row)).at(0);
}

/** The step's own details or none, and never a neighbour's. @param {View} view @param {boolean} [ahead] @returns {Detail} */
function detailFor(view, ahead) {
  const run = focusOf(view);
  const row = Math.min(view.step, lastRows[run]);
  const count = recordedStep("detail", run, row, 0)?.inner_count ?? 0;
  const inner = Math.min(view.inner, count);
  const found = recordedStep("detail", run, row, inner);
  if (found?.kkt && ahead && !inner && row < lastRows[run]) {
    const there = recordedStep("detail", run, row + 1, 0)?.kkt;
    return { ...found, kkt: { ...(there ?? { ...found.kkt, active: [], shapes: [] }), lines: found.kkt.lines } };
  }
  if (found) return found;
  const nearest = nearestRecorded("detail", run, row);
  const summary =
    inner || nearest === undefined
      ? t("These details were not recorded.")
      : t("This step's details were not recorded. The nearest that has them is step {nearest}.", { nearest });
  const shapes = { readings: [], marks: [], model: [], eigenvectors: [] };
  return /** @type {Detail} */ (
    /** @type {unknown} */ ({ type: "detail", run: NO_RUN, row, inner, inner_count: count, summary, ...shapes })
  );
}

/** The recorded scene, seen as another asks. @param {Scene | undefined} asked @returns {Reply} */
function opened(asked) {
  const { scene } = recording.setup;
  if (!asked) return recording.setup;
  if (JSON.stringify({ ...asked, view: null }) !== JSON.stringify({ ...scene, view: null }))
    return refusal(cannotRecompute());
  const view = { ...scene.view, ...asked.view, window: asked.view?.window ?? scene.view.window };
  return { ...recording.setup, scene: { ...scene, view } };
}

/** @param {string} type @param {View} view @returns {Reply[] | undefined} */
export function panelReplies(type, view) {
  const byRun = recording.panels[type] ?? {};
  return (byRun.any ?? byRun[focusOf(view)])?.map((reply) =>
    reply.type === "cloud" ? { ...reply, editable: false } : reply,
  );
}

/** Every page of the lesson has its text, beside the one scene that was recorded. @returns {Reply[]} */
function lessonReplies() {
  const { lesson, setup } = recording;
  if (!lesson) return [];
  const at = (/** @type {number} */ beat) => ({ ...setup.scene, view: { ...setup.scene.view, beat } });
  return [{ ...lesson, pages: lesson.pages.map((page, beat) => ({ ...page, scene: at(beat), dials: [] })) }];
}

/** @param {Asked} asked @returns {Reply[]} */
export function answer({ type, scene, window = [], ahead }) {
  const { view } = scene ?? recording.setup.scene;
  switch (type) {
    case "catalogue":
      return [recording.catalogue];
    case "open":
      return [opened(scene)];
    // The scene cannot change, and a file has no use for a link in its address.
    case "describe":
      return [];
    case "lesson":
      return lessonReplies();
    case "syllabus":
      return [{ type: "syllabus", lessons: recording.lesson ? [recording.lesson.listing] : [], faults: [] }];
    case "run":
      return recording.run;
    case "detail":
      return lastRows.length ? [detailFor(view, ahead)] : [];
    case "landscape":
    case "landmarks":
    case "feasible":
      return [mapFor(window)[type]].flatMap((reply) => reply ?? []);
    case "boundary": {
      // The reply says which row it shows, so that a neighbour's will do.
      const run = focusOf(view);
      const row = nearestRecorded(type, run, view.step);
      return row === undefined ? [] : [recordedStep(type, run, row)];
    }
    case "curves":
    case "batch":
      return [recordedStep(type, focusOf(view), Math.min(view.step, Math.max(0, ...lastRows))) ?? BLANKS[type]];
    default:
      if (!recording.panels[type]) return [refusal(cannotRecompute())];
      return panelReplies(type, view) ?? [refusal(t("This panel was not recorded for this method."))];
  }
}
