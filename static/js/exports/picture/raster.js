// Whole SVG documents, and their pixels.

import { delay, h } from "../../dom.js";
import { unreachable } from "../asking.js";
import { tag } from "./markup.js";

/**
 * `probed` is `svg` with a row below it for each of its `fonts`, which holds a digit once that font has loaded.
 * @typedef {{svg: string, probed: string, fonts: number, width: number, height: number}} Drawing
 */

const PROBE_PIXELS = 12;
// Browsers give up on a font after three seconds, and draw the text in another.
const FONT_PATIENCE_MS = 4000;

// For editors that ignore embedded fonts: the page's own by its usual name, and then others of about its width.
const FALLBACK_FONTS = "Inter, Helvetica, Arial, sans-serif";

/** @param {Blob} blob @returns {Promise<string>} */
export function dataAddress(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: reject });
    reader.readAsDataURL(blob);
  });
}

/** @type {{family: string, rule: string}[] | null} */
let fonts = null;

/** The page's own fonts, each as a rule that holds its file. */
async function embeddedFonts() {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const faces = rules.filter((rule) => rule instanceof CSSFontFaceRule);
  return (fonts ??= await Promise.all(
    faces.map(async ({ cssText, style, parentStyleSheet }) => {
      const address = cssText.match(/url\("(.+?)"\)/)?.[1] ?? "";
      const file = await fetch(new URL(address, parentStyleSheet?.href ?? location.href)).catch(() => null);
      if (!file?.ok) throw unreachable();
      const rule = cssText.replace(address, await dataAddress(await file.blob())).replace("swap", "block");
      return { family: style.fontFamily.replaceAll('"', ""), rule };
    }),
  ));
}

/** The same picture gets the same text, whatever ids the page and Plotly have handed out. @param {string} markup */
export function renumbered(markup) {
  /** @type {Map<string, number>} */
  const numbers = new Map();
  return markup.replace(/<[^>]*(?: id="|url\(#)[^>]*>/g, (element) =>
    element.replace(/( id="|url\(#)([^")]+)/g, (_, before, id) => {
      if (!numbers.has(id)) numbers.set(id, numbers.size);
      return `${before}part-${numbers.get(id)}`;
    }),
  );
}

/** @param {string} inside markup @param {DOMRect} box the part of the page's plane that it shows @returns {Promise<Drawing>} */
export async function drawing(inside, box) {
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  const used = (await embeddedFonts()).filter(({ family }) => inside.includes(family));
  const spaces = { xmlns: "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink" };
  const style = tag("style", {}, used.map(({ rule }) => rule).join(""));
  const moved = tag(
    "g",
    { transform: `translate(${-x} ${-y})` },
    renumbered(inside).replaceAll("system-ui, sans-serif", FALLBACK_FONTS),
  );
  const svg = tag("svg", { ...spaces, width, height, viewBox: `0 0 ${width} ${height}` }, style + moved);
  const probes = used.map(({ family }, row) =>
    tag("text", { y: height + (row + 1) * PROBE_PIXELS - 1, style: `font: ${PROBE_PIXELS}px "${family}"` }, "8"),
  );
  const tall = height + used.length * PROBE_PIXELS;
  const probed = tag("svg", { ...spaces, width, height: tall, viewBox: `0 0 ${width} ${tall}` }, svg + probes.join(""));
  return { svg, probed, fonts: used.length, width, height };
}

/** WebKit may call an image decoded while its fonts are on their way and its text is blank. @param {HTMLImageElement} picture @param {number} fonts */
async function untilLettered(picture, fonts) {
  const canvas = h("canvas", { width: PROBE_PIXELS, height: PROBE_PIXELS });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  const deadline = performance.now() + FONT_PATIENCE_MS;
  for (let row = fonts; row > 0 && performance.now() < deadline;) {
    pen.clearRect(0, 0, PROBE_PIXELS, PROBE_PIXELS);
    pen.drawImage(picture, 0, row * PROBE_PIXELS - picture.naturalHeight);
    if (pen.getImageData(0, 0, PROBE_PIXELS, PROBE_PIXELS).data.some((channel) => channel > 100)) row--;
    else await delay(10);
  }
}

/** @param {Drawing} drawing @param {number} scale */
export async function rasterised({ probed, fonts, width, height }, scale) {
  const picture = new Image();
  // Some browsers will not give back the pixels of a formula that came from a blob's address.
  picture.src = await dataAddress(new Blob([probed], { type: "image/svg+xml" }));
  await picture.decode();
  await untilLettered(picture, fonts);
  const canvas = h("canvas", { width: Math.round(width * scale), height: Math.round(height * scale) });
  const tall = (canvas.height * picture.naturalHeight) / (picture.naturalHeight - fonts * PROBE_PIXELS);
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(picture, 0, 0, canvas.width, tall);
  return canvas;
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<Blob>} */
export function pngOf(canvas) {
  return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("PNG")))));
}
