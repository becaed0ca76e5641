// Writing SVG. Whatever goes in as text or as an attribute stays text.

import { h } from "../../dom.js";

/** @typedef {Record<string, string | number | null | undefined | false>} Attributes */

// XML has no way to write these at all.
const UNWRITABLE = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** @param {string} text */
export function escaped(text) {
  return text.replace(UNWRITABLE, "").replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** A hundredth of a pixel is finer than any printer. @param {number} value */
export const short = (value) => Math.round(value * 100) / 100;

/** @param {string} name @param {Attributes} attributes @param {string} [inside] markup */
export function tag(name, attributes, inside = "") {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value || value === 0 ? [` ${key}="${typeof value === "number" ? short(value) : escaped(value)}"`] : [],
  );
  return `<${name}${written.join("")}${inside ? `>${inside}</${name}>` : "/>"}`;
}

/** @param {{x: number, y: number, width: number, height: number}} box */
export const placed = ({ x, y, width, height }) => ({ x, y, width, height });

/** @param {string} address @param {Attributes} attributes */
export function image(address, attributes) {
  return tag("image", { ...attributes, preserveAspectRatio: "none", "xlink:href": address });
}

let lastId = 0;

/** Something that others refer to, such as a clipping path. @param {string} name @param {string} inside markup */
export function defined(name, inside) {
  const id = `${name}-${++lastId}`;
  return { definition: tag(name, { id }, inside), reference: `url(#${id})` };
}

/** @type {Map<string, number[]>} */
const colours = new Map();
/** @type {CanvasRenderingContext2D | null} */
let probe = null;

/** A pen that draws nowhere, for measuring. */
export function scratchPen() {
  return (probe ??= /** @type {CanvasRenderingContext2D} */ (
    h("canvas").getContext("2d", { willReadFrequently: true })
  ));
}

/** Any CSS colour as plain RGB and an opacity, which every editor reads. @param {"fill" | "stroke"} use @param {string} colour */
export function paintOf(use, colour, opacity = 1) {
  let channels = colours.get(colour);
  if (!channels) {
    const pen = scratchPen();
    pen.clearRect(0, 0, 1, 1);
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    colours.set(colour, (channels = [...pen.getImageData(0, 0, 1, 1).data]));
  }
  const alpha = (opacity * channels[3]) / 255;
  const hex = channels.slice(0, 3).map((channel) => channel.toString(16).padStart(2, "0"));
  return alpha ? { [use]: `#${hex.join("")}`, [`${use}-opacity`]: alpha < 1 && alpha } : { [use]: "none" };
}
