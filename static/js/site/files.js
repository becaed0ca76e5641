// Fetches the site's own files, and says how far the engine's have got.

import { decompressed } from "../engine/engine.js";
import { chooseTexts } from "../language.js";

/** @import { Catalogue } from "../protocol" */
/** @typedef {{path: string, size: number}} Part */

/** As exports/site/files.py writes it. @type {{engine: Record<string, Part>, scenes: (Part & {links: string[]})[], catalogue: Catalogue}} */
export const site = /** @type {any} */ (window).thalwegSite;
chooseTexts(site.catalogue);

/** Kept, so that a restart needs no network, and no file that an update has since removed. @type {Map<Part, Promise<Blob>>} */
const fetched = new Map();
/** @type {Map<Part, number>} */
const received = new Map();

/** @param {Part} part */
async function download(part) {
  // A file's name changes with its contents, so any copy will do.
  const response = await fetch(part.path, { cache: "force-cache" });
  let count = 0;
  const counter = new TransformStream({
    transform(chunk, onward) {
      received.set(part, (count += chunk.length));
      onward.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob();
  if (response.ok && blob.size === part.size) return blob;
  // Or the bad answer would be the copy that is used next time.
  await fetch(part.path, { cache: "reload" });
  throw new Error(`${part.path}: ${response.status}, ${blob.size} / ${part.size} B`);
}

/** @param {Part} part */
export function file(part) {
  const coming = fetched.get(part) ?? download(part);
  fetched.set(part, coming);
  coming.catch(() => fetched.delete(part));
  return coming;
}

/** @type {import("../engine/engine.js").Source} */
export const engineFile = (name) => file(site.engine[name]);

export const plotlyScript = async () => decompressed(await engineFile("plotly")).blob();

/** In bytes, of what an engine needs to start. */
export function progress() {
  const parts = Object.values(site.engine).filter((part) => part !== site.engine.plotly);
  const sum = (/** @type {(part: Part) => number} */ of) => parts.reduce((total, part) => total + of(part), 0);
  return { done: sum((part) => received.get(part) ?? 0), total: sum((part) => part.size) };
}

/** Whether this page came from a cache, and the host now has another build. */
export async function outdated() {
  const build = document.querySelector('meta[name="build"]')?.getAttribute("content") ?? "";
  const response = await fetch(location.href, { cache: "reload" }).catch(() => null);
  const page = response?.ok ? await response.text() : "";
  return page.includes('<meta name="build"') && !page.includes(build);
}

/** Has the browser keep the whole site for use offline, which it does only over HTTPS and on this computer. */
export async function keepOffline() {
  try {
    await navigator.serviceWorker.register("thalweg-offline.js");
  } catch {
    // The site works without.
  }
}
