// What a replay file holds, as exports/recording.py writes it.

/** @import { Catalogue, OpenLesson, Reply, Scene, Setup } from "../../protocol" */
/**
 * @typedef {object} Recording
 * @property {Catalogue} catalogue
 * @property {Setup & {scene: Scene}} setup
 * @property {Reply[]} run
 * @property {boolean} shortened
 * @property {{window: number[], landscape: Reply, landmarks: Reply | null, feasible: Reply | null}[]} maps
 * @property {{steps: Record<string, Record<string, number>>, parts: unknown[]}} details
 * @property {Record<string, Record<string, Reply[]>>} panels
 * @property {OpenLesson | null} lesson
 */

/** @type {Recording} */
export const recording = /** @type {any} */ (window).thalwegRecording;

/** Aborted when an engine takes over, and the page is live. */
export const replaying = new AbortController();

// A file in a frame is in a slide. A notebook's frame has no address, and keeps the verdicts and the tabs.
if (window.parent !== window && location.protocol !== "about:") recording.setup.scene.view.embed = true;
// An embed has no room for a lesson's text.
if (recording.lesson) recording.setup.scene.view.embed = false;

/** The last recorded row of each run. */
export const lastRows = recording.run.flatMap((reply) => (reply.type === "steps" ? [reply.values.length - 1] : []));
