// The basins as regions that a person can tell apart, and as an image.

import { apply } from "../draw/geometry.js";
import { spanning, unpack } from "../draw/landscape.js";
import { channels, palette } from "../draw/palette.js";
import { t } from "../text.js";
import { ENDINGS, EVERY_ENDING } from "./endings.js";

/** @import { Basins } from "../protocol" */
/** @import { Ending } from "./endings.js" */
/** Where its ink lies, pixel by pixel. @typedef {(x: number, y: number) => boolean} Texture */
/**
 * One entry of the legend. `members` are indices into the ends.
 * @typedef {{key: string, name: string, letter: string, ending: Ending, hue: number, share: number, members: number[]}} Region
 */

const [WHITE, NIGHT] = [
  [255, 255, 255],
  [10, 14, 30],
];
// How far the cheapest start is paled, and the dearest darkened.
const [PALEST, DARKEST] = [0.68, 0.58];

/** Failures are told apart by texture. @type {Partial<Record<Ending, Texture>>} */
const TEXTURES = {
  diverged: (x, y) => (x + y) % 5 === 0,
  cycle: (x, y) => x % 4 < 2 && y % 4 < 2,
  stalled: (_, y) => y % 4 === 0,
  undefined: (x, y) => x % 5 === 0 || y % 5 === 0,
  infeasible: (x) => x % 4 === 0,
  limit: (x, y) => x % 4 === 0 && y % 4 === 0,
};

/** @param {number[]} from @param {number[]} to @param {number} share */
const mix = (from, to, share) => from.map((start, i) => start + share * (to[i] - start));

/** Each end's share of the starts that are in view. A replay holds more. @param {Basins} basins @param {number[]} window */
export function sharesOf({ end, ends, corners, columns, rows }, [left, right, bottom, top]) {
  const [numbers, counts, square] = [unpack(end), new Array(ends.length + 1).fill(0), spanning(corners)];
  const within = (/** @type {number} */ count, /** @type {0 | 1} */ axis, /** @type {number[]} */ [low, high]) =>
    [...Array(count).keys()].filter((index) => {
      const place = apply(square, index / (count - 1), index / (count - 1))[axis];
      return count === 1 || Math.abs(place - (low + high) / 2) <= 0.5001 * (high - low);
    });
  const across = within(columns, 0, [left, right]);
  for (const row of within(rows, 1, [bottom, top]))
    for (const column of across) counts[numbers[row * columns + column]]++;
  const total = counts.reduce((sum, count) => sum + count, -counts[0]);
  return counts.slice(1).map((count) => count / (total || 1));
}

/** Minima that have a letter are listed one by one, and all else by kind. @param {Basins} basins @param {number[]} shares @returns {Region[]} */
export function regionsOf({ ends }, shares) {
  return EVERY_ENDING.flatMap((ending) => {
    const seen = [...ends.keys()].filter((index) => ends[index].ending === ending && shares[index] > 0);
    const region = (/** @type {number[]} */ members, /** @type {string} */ name) => {
      const share = members.reduce((sum, index) => sum + shares[index], 0);
      const { letter, hue } = ends[members.toSorted((a, b) => ends[a].hue - ends[b].hue)[0]];
      return { key: ending + letter, name, letter, ending, hue, share, members };
    };
    const lettered = seen
      .filter((index) => ends[index].letter)
      .sort((a, b) => ends[a].hue - ends[b].hue)
      .map((index) => region([index], t("minimum {letter}", { letter: ends[index].letter })));
    const all = seen.filter((index) => !ends[index].letter);
    if (all.length === 0) return lettered;
    if (lettered.length) return [...lettered, region(all, t("other minima"))];
    const count = all.every((index) => ends[index].place) ? all.length : `${all.length}+`;
    /** @type {Partial<Record<Ending, string>>} */
    const several = {
      minimum: t("{count} minima", { count }),
      flat: t("flat points"),
      saddle: t("{count} saddles", { count }),
      maximum: t("{count} maxima", { count }),
    };
    return [region(all, (all.length > 1 && several[ending]) || ENDINGS[ending].name())];
  });
}

/** Minima are vivid and saddles nearly grey, so that success stands out. @param {Ending} ending @param {number} nth of its kind */
function colourOf(ending, nth) {
  const { runs, muted, model } = palette();
  const own = channels(runs[nth % runs.length]);
  if (ending === "minimum") return own;
  if (ending === "maximum") return mix(channels(model), own, nth ? 0.3 : 0);
  return mix(channels(muted), own, ending === "flat" ? 0.55 : [0, 0.3, 0.22, 0.22][nth % 4]);
}

/** The colour of a pixel of one end, as a 32-bit word. @param {Ending} ending @param {number} nth @param {boolean} faint */
function brush(ending, nth, faint) {
  const word = (/** @type {number[]} */ rgb) =>
    new Uint32Array(new Uint8ClampedArray([...rgb, faint ? 30 : 255]).buffer)[0];
  const texture = TEXTURES[ending];
  if (texture) {
    const [paper, ink] = [channels(palette().paper), channels(palette().muted)];
    const [blank, line] = [0.08, 0.6].map((share) => word(mix(paper, ink, share)));
    return (/** @type {number} */ _, /** @type {number} */ x, /** @type {number} */ y) =>
      texture(x, y) ? line : blank;
  }
  // The dark theme's colours are pale already, to be read as text.
  const own = mix(colourOf(ending, nth), NIGHT, channels(palette().paper)[0] < 128 ? 0.25 : 0);
  const shades = Array.from({ length: 64 }, (_, level) => {
    const side = level / 31.5 - 1;
    return word(side < 0 ? mix(own, WHITE, -side * PALEST) : mix(own, NIGHT, side * DARKEST));
  });
  return (/** @type {number} */ shade) => shades[shade >> 2];
}

/** @param {number} width @param {number} height @param {(x: number, y: number) => number} colourAt */
function canvasOf(width, height, colourAt) {
  const pixels = new ImageData(width, height);
  const words = new Uint32Array(pixels.data.buffer);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) words[y * width + x] = colourAt(x, y);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas;
}

/** A patch of a region for the legend. @param {Region} region */
export function patchOf({ ending, hue }) {
  const paint = brush(ending, hue, false);
  return canvasOf(10, 10, (x, y) => paint(110, x, 9 - y));
}

/** The node nearest to a place, given as shares of the way along a row and a column. @param {Basins} basins @param {number} along @param {number} up */
export function nodeAt({ columns, rows }, along, up) {
  return Math.round(up * (rows - 1)) * columns + Math.round(along * (columns - 1));
}

/**
 * The first row is the bottom one. Its size is not the grid's, so that textures are as fine on a coarse grid.
 * @param {Basins} basins @param {number} width @param {number} height @param {Region | undefined} alone fades the others
 */
export function imageOf(basins, width, height, alone) {
  const [end, shade] = [unpack(basins.end), unpack(basins.shade)];
  const brushes = basins.ends.map(({ ending, hue }, index) =>
    brush(ending, hue, Boolean(alone && !alone.members.includes(index))),
  );
  return canvasOf(width, height, (x, y) => {
    const [along, up] = [x / (width - 1), y / (height - 1)];
    const number = end[nodeAt(basins, along, up)];
    return number && brushes[number - 1](blended(shade, basins, along, up), x, y);
  });
}

/** Between the four nearest nodes, so that a coarse grid's shading shows no blocks. @param {Uint8Array} shade @param {Basins} basins @param {number} along @param {number} up */
function blended(shade, { columns, rows }, along, up) {
  const column = along * (columns - 1);
  const row = up * (rows - 1);
  const inRow = (/** @type {number} */ at) => {
    const left = shade[at * columns + Math.floor(column)];
    return left + (column % 1) * (shade[at * columns + Math.ceil(column)] - left);
  };
  const below = inRow(Math.floor(row));
  return below + (row % 1) * (inRow(Math.ceil(row)) - below);
}
