// Replaces site/files.js and site/recording.js in a live file, which has everything inside it.

import { decompressed } from "../../engine/engine.js";
import { recording as recorded } from "../replay/recording.js";

// As `DIGITS` in exports/live.py.
const [FIRST_DIGIT, LEFT_OUT] = [..."(<"].map((character) => character.charCodeAt(0));

export const recording = recorded;
export const site = { catalogue: recording.catalogue };
export const firstLink = location.hash;
export const loadRecording = async () => ["", recording.setup.link].includes(firstLink.slice(1));

// The engine stands last in the file, so the page is running before the browser has read it.
const wholeFile = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve(null);
});

/** @type {import("../../engine/engine.js").Source} */
export async function engineFile(name) {
  await wholeFile;
  const element = document.getElementById(`engine-${name}`);
  const digits = new TextEncoder().encode(element?.textContent ?? "");
  const words = new Uint32Array(digits.length / 5);
  for (let index = 0, place = 0; index < words.length; index++) {
    let word = 0;
    for (const end = place + 5; place < end; place++)
      word = (Math.imul(word, 85) + digits[place] - FIRST_DIGIT - Number(digits[place] > LEFT_OUT)) | 0;
    words[index] = word;
  }
  return new Blob([words]).slice(0, Number(element?.dataset.size));
}

export const plotlyScript = async () => decompressed(await engineFile("plotly")).blob();

// Nothing is fetched, so nothing is on its way, out of date, or to be kept.
export const progress = () => ({ done: 0, total: 0 });
export const outdated = async () => false;
export const keepOffline = async () => {};

document.documentElement.classList.add("live-file");
