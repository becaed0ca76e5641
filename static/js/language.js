// The language of the page: which it is, loading it, and changing it.

import { on, state, whenAdapted } from "./state/store.js";
import { t, translateWith } from "./text.js";

/** @import { Catalogue, Scene } from "./protocol" */
/** @typedef {keyof typeof TAGS} Language */

/** What `<html lang>` says for each, which decides the shapes of Chinese characters. */
const TAGS = { en: "en", zh: "zh-Hans" };

const CARRIED = "thalweg-reloading:";

/** What a replay or a live file holds. @type {{setup: {scene: Scene}, translations?: Record<string, Record<string, string>>} | undefined} */
const recording = /** @type {any} */ (window).thalwegRecording;

/** @type {Language} */
let loaded = "en";

/** The scene's choice, or else the browser's. @returns {Language} */
export function language() {
  const chosen = state.scene.view?.language ?? "auto";
  if (chosen !== "auto") return chosen;
  const wished = navigator.languages.map((tag) => tag.split("-")[0]).find((each) => Object.hasOwn(TAGS, each));
  return /** @type {Language} */ (wished ?? "en");
}

/** The one that the page is written in, and asks the server to answer in. */
export function loadedLanguage() {
  return loaded;
}

/** Without its file the page's own words stay English. @param {Language} name @returns {Promise<Record<string, string>>} */
async function templatesOf(name) {
  if (name === "en") return {};
  if (recording) return recording.translations?.[name] ?? {};
  const folder = document.querySelector('meta[name="static"]')?.getAttribute("content");
  return fetch(`${folder}translations/${name}.json`)
    .then((response) => (response.ok ? response.json() : {}))
    .catch(() => ({}));
}

/** Requests are in that language at once, and `t` once this has resolved. */
export async function loadLanguage() {
  loaded = language();
  document.documentElement.lang = TAGS[loaded];
  translateWith(await templatesOf(loaded));
}

/** Words are written once, as the page is built, so another language takes a reload. */
export function followLanguage() {
  function reload() {
    if (language() === loaded || window.name.startsWith(CARRIED)) return;
    // A sandboxed frame keeps only its window's name through a reload, and not every scene fits in an address.
    window.name =
      CARRIED + JSON.stringify({ name: window.name, scene: state.scene, suggested: history.state?.suggested });
    location.reload();
  }
  // Not at once, as whoever opened a scene may be about to give it the page's language.
  on(["scene"], () => language() !== loaded && setTimeout(() => whenAdapted(reload)));
}

/** After that reload, put the scene where the page looks for its first. */
export function takeCarriedScene() {
  if (!window.name.startsWith(CARRIED)) return;
  const { name, scene, suggested } = JSON.parse(window.name.slice(CARRIED.length));
  window.name = name;
  // A replay would take a copy of its own settings for an edit, and fills in those that are left out.
  const replayed = document.documentElement.matches(".replay") ? recording?.setup.scene.view : {};
  for (const [key, value] of Object.entries(replayed ?? {}))
    if (JSON.stringify(value) === JSON.stringify(scene.view[key])) delete scene.view[key];
  history.replaceState({ scene, suggested }, "");
}

/** The methods and the forms describe themselves in plain English. @param {Catalogue} catalogue */
export function translateCatalogue({ methods, problems }) {
  for (const offer of methods)
    Object.assign(offer, { title: t(offer.title), idea: t(offer.idea), group: t(offer.group) });
  for (const options of [...methods.map((offer) => offer.options), ...Object.values(problems)])
    for (const schema of /** @type {{description?: string}[]} */ (Object.values(options)))
      schema.description &&= t(schema.description);
}

/** A recording has each of the server's texts in every language. Make each read as one string. @param {any} part */
export function chooseTexts(part) {
  if (typeof part !== "object" || part === null) return;
  if (Array.isArray(part) && part.every(Number.isFinite)) return;
  for (const [key, value] of Object.entries(part)) {
    if (value?.languages?.en === undefined) chooseTexts(value);
    else Object.defineProperty(part, key, { get: () => value.languages[loaded] });
  }
}

chooseTexts(recording);
