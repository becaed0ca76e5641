// Replaces exports/replay/recording.js on a site, where the recording is the one for the first address, if there is any.

import { decompressed } from "../engine/engine.js";
import { chooseTexts } from "../language.js";
import { file, site } from "./files.js";

/** @import { Recording } from "../exports/replay/recording.js" */

export const recording = /** @type {Recording} */ ({});
/** The last recorded row of each run. @type {number[]} */
export const lastRows = [];

// One recording serves a scene both as a page and as a slide.
const EMBED = "embed=true";

/** With the escapes that Thalweg writes, so that a typed `x^2` matches. @param {string} link */
function partsOf(link) {
  const ascii = new URL(`#${link}`, "http://localhost").hash.slice(1);
  const escaped = ascii.replace(/[^\w+\-/=,:;.&%]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return escaped.split("&").filter(Boolean);
}
// Thalweg's own links begin with the newest format, which a link without one has too.
const [FORMAT] = partsOf(site.scenes[0].links[1]);

/** Only the order of the methods matters. @param {string[]} parts */
function keyOf(parts) {
  const methods = parts.filter((part) => part.startsWith("m="));
  return [...parts.filter((part) => ![EMBED, FORMAT, ...methods].includes(part)).sort(), ...methods].join("&");
}

/** The address that the page was opened with. */
export const firstLink = location.hash;

/** Settles with whether there is one. */
export async function loadRecording() {
  const parts = partsOf(firstLink.slice(1));
  const key = keyOf(parts);
  // Only an empty link means the opening scene.
  const found =
    (key || !parts.length) && site.scenes.find(({ links }) => links.some((link) => keyOf(partsOf(link)) === key));
  if (!found) return false;
  Object.assign(recording, await decompressed(await file(found)).json());
  chooseTexts(recording);
  const embedded = found.links.some((link) => partsOf(link).includes(EMBED));
  if (embedded !== parts.includes(EMBED)) recording.setup.scene.view.embed = !embedded;
  lastRows.push(...recording.run.flatMap((reply) => (reply.type === "steps" ? [reply.values.length - 1] : [])));
  return true;
}
