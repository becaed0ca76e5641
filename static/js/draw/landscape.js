// Draws a landscape: shading, contours, and hatching where the function has no value.

import { compose, grown, pieces } from "./geometry.js";
import { stroke } from "./painter.js";
import { channels, palette } from "./palette.js";

/** @import { Landscape, Regions } from "../protocol" */
/** @import { Affine, Box } from "./geometry.js" */

const BREAK = 65535;
const HATCH_GAP = 9;
// A class's opacity out of 255, where it is only just ahead and where it is certain.
const [FAINTEST, STRONGEST] = [14, 78];

/** @param {string} base64 */
export function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** A pixel for each node, from low to high. @param {Uint8Array} levels @param {ImageData} pixels */
function shadeByHeight(levels, pixels) {
  const [low, high] = [channels(palette().low), channels(palette().high)];
  const colours = new Uint8ClampedArray(4 * 256);
  for (let level = 1; level < 256; level++) {
    colours.set([...low.map((start, channel) => start + ((high[channel] - start) * level) / 255), 255], 4 * level);
  }
  const [table, words] = [new Uint32Array(colours.buffer), new Uint32Array(pixels.data.buffer)];
  for (let i = 0; i < levels.length; i++) words[i] = table[levels[i]];
}

/** In each class's colour, as strongly as it is ahead. @param {Uint8Array} leads @param {Uint8Array} classes @param {ImageData} pixels */
function shadeByClass(leads, classes, { data }) {
  const colours = palette().runs.map(channels);
  for (let i = 0; i < leads.length; i++) {
    const [red, green, blue] = colours[classes[i] % colours.length];
    data[4 * i] = red;
    data[4 * i + 1] = green;
    data[4 * i + 2] = blue;
    data[4 * i + 3] = FAINTEST + ((STRONGEST - FAINTEST) * leads[i]) / 255;
  }
}

/** @param {Landscape | Regions} landscape */
function decode(landscape) {
  const { shade, contours, columns, rows } = landscape;
  const [levels, pixels] = [unpack(shade), new ImageData(columns, rows)];
  if ("classes" in landscape) shadeByClass(levels, unpack(landscape.classes), pixels);
  else shadeByHeight(levels, pixels);
  const image = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  image.getContext("2d", { willReadFrequently: true })?.putImageData(pixels, 0, 0);
  const shares = new Uint16Array(unpack(contours).buffer);
  const xy = new Float64Array(shares.length);
  for (let i = 0; i < xy.length; i++) xy[i] = shares[i] === BREAK ? NaN : shares[i] / (BREAK - 1);
  return { image, xy, hasBlanks: !("classes" in landscape) && levels.includes(0), colours: palette() };
}

/** @type {WeakMap<Landscape | Regions, ReturnType<typeof decode>>} */
const decoded = new WeakMap();

/** The map from the unit square to a picture's parallelogram. @param {number[][]} corners @returns {Affine} */
export function spanning([[x, y], [rowX, rowY], [columnX, columnY]]) {
  return [rowX - x, rowY - y, columnX - x, columnY - y, x, y];
}

/** @param {CanvasRenderingContext2D} pen @param {Landscape | Regions} landscape @param {Affine} map @param {Box} box */
export function paintLandscape(pen, landscape, map, box) {
  const layers = layersOf(landscape);
  const { contour, ink, scale } = palette();
  const square = compose(map, spanning(landscape.corners));
  pen.save();
  pen.beginPath();
  pen.rect(box.left, box.top, box.right - box.left, box.bottom - box.top);
  pen.clip();
  if (layers.hasBlanks) stroke(pen, hatching(box), contour, 0.8, []);
  pen.save();
  // A pixel's middle is a node of the grid.
  const [across, up] = [1 / (landscape.columns - 1), 1 / (landscape.rows - 1)];
  const [a, b, c, d, e, f] = compose(square, [across, 0, 0, up, -across / 2, -up / 2]);
  pen.transform(a, b, c, d, e, f);
  pen.drawImage(layers.image, 0, 0);
  pen.restore();
  const lines = pieces(layers.xy, square, grown(box, 2));
  if ("classes" in landscape) stroke(pen, lines, ink, 1.6 * scale, []);
  else stroke(pen, lines, contour, Math.min(1, 0.9 * scale), []);
  pen.restore();
}

/** @param {Landscape | Regions} landscape */
function layersOf(landscape) {
  let layers = decoded.get(landscape);
  if (layers?.colours !== palette()) decoded.set(landscape, (layers = decode(landscape)));
  return layers;
}

/** Whether f lacks a value somewhere in a landscape. @param {Landscape} landscape */
export function hasBlanks(landscape) {
  return layersOf(landscape).hasBlanks;
}

/** @param {Box} box */
function hatching({ left, top, right, bottom }) {
  const height = bottom - top;
  return Array.from({ length: (right - left + height) / HATCH_GAP }, (_, index) => {
    const x = left + index * HATCH_GAP;
    return [x, top, x - height, bottom];
  });
}
