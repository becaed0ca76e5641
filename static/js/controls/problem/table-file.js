// A table that comes as a file, chosen or dropped anywhere on the page. Python reads it.

import { LatestRequest } from "../../state/latest-request.js";
import { state } from "../../state/store.js";
import { t } from "../../text.js";

export const ENDINGS = [".csv", ".tsv", ".txt", ".dat", ".xlsx"];

/** @type {WeakMap<object, {resolve: (text: string) => void, reject: (error: Error) => void}>} */
const takers = new WeakMap();
const request = new LatestRequest("file", (reply, asked) => {
  if (reply.type === "text") takers.get(asked)?.resolve(reply.text);
  if (reply.type === "error") takers.get(asked)?.reject(new Error(reply.error.message));
});

/** A file's table as text. It fails with a message for the user. @param {File} file @returns {Promise<string>} */
export function textOf(file) {
  return new Promise((resolve, reject) => {
    const { name } = file;
    if (!ENDINGS.some((ending) => name.toLowerCase().endsWith(ending)))
      throw new Error(t("“{name}” is not one of {endings}.", { name, endings: ENDINGS.join(", ") }));
    // Base 64 takes four characters for three bytes.
    const limit = Math.floor((0.74 * state.catalogue.most_bytes) / 1e6);
    if (file.size > limit * 1e6) throw new Error(t("A file can take at most {limit} MB.", { limit }));
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(t("“{name}” cannot be read.", { name })));
    reader.onload = () => {
      const body = { name, content: String(reader.result).split(";base64,")[1] ?? "" };
      takers.set(body, { resolve, reject });
      request.ask(body);
    };
    reader.readAsDataURL(file);
  });
}

/** @param {(file: File) => void} take */
export function acceptDroppedFiles(take) {
  const isWelcome = (/** @type {DragEvent} */ event) =>
    event.dataTransfer?.types.includes("Files") && state.scene.view && !state.scene.view.embed;
  addEventListener("dragover", (event) => isWelcome(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file || !isWelcome(event)) return;
    event.preventDefault();
    take(file);
  });
}
