// Whole SVG documents, and their pixels.

import { h } from "../../dom.js";
import { tag } from "./markup.js";

/** @typedef {{svg: string, width: number, height: number}} Drawing */

// For editors that ignore embedded fonts: the page's own by its usual name, and then others of about its width.
const FALLBACK_FONTS = "Inter, Helvetica, Arial, sans-serif";

/** @param {Blob} blob @returns {Promise<string>} */
function dataAddress(blob) {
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
      const file = await fetch(new URL(address, parentStyleSheet?.href ?? location.href));
      const rule = cssText.replace(address, await dataAddress(await file.blob())).replace("swap", "block");
      return { family: style.fontFamily.replaceAll('"', ""), rule };
    }),
  ));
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
    inside.replaceAll("system-ui, sans-serif", FALLBACK_FONTS),
  );
  return {
    svg: tag("svg", { ...spaces, width, height, viewBox: `0 0 ${width} ${height}` }, style + moved),
    width,
    height,
  };
}

/** @param {Drawing} drawing @param {number} scale */
export async function rasterised({ svg, width, height }, scale) {
  const picture = new Image();
  // Some browsers will not give back the pixels of a formula that came from a blob's address.
  picture.src = await dataAddress(new Blob([svg], { type: "image/svg+xml" }));
  await picture.decode();
  const canvas = h("canvas", { width: Math.round(width * scale), height: Math.round(height * scale) });
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas;
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<Blob>} */
export function pngOf(canvas) {
  return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("PNG")))));
}
