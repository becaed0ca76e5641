// The colours and sizes of the current theme, read from the style sheet.

import { memo } from "../memo.js";
import { on, state } from "../state/store.js";

/** @import { Catalogue, Scene } from "../protocol" */

/** Each run has a shape as well as a colour. */
const MARKERS = /** @type {const} */ (["circle", "square", "triangle", "diamond", "wedge", "cross"]);
/** @typedef {typeof MARKERS[number] | "target" | "plus"} Marker */

const RUN_COLOURS = 12;

function read(className = "") {
  const probe = document.body.appendChild(Object.assign(document.createElement("span"), { className }));
  const colour = (/** @type {string} */ name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  probe.style.fontSize = "var(--plot-text)";
  const { fontFamily, fontSize } = getComputedStyle(probe);
  const palette = {
    paper: colour("paper"),
    ink: colour("ink"),
    muted: colour("muted"),
    rule: colour("rule"),
    model: colour("model"),
    edge: colour("edge"),
    allowed: colour("allowed"),
    alarm: colour("alarm"),
    infeasible: colour("infeasible"),
    deep: colour("landscape-deep"),
    middle: colour("landscape-middle"),
    low: colour("landscape-low"),
    high: colour("landscape-high"),
    contour: colour("contour"),
    runs: Array.from({ length: RUN_COLOURS }, (_, index) => colour(`run-${index}`)),
    font: fontFamily,
    textSize: parseFloat(fontSize),
    /** What lines and markers are multiplied by, so that they grow with the text. */
    scale: parseFloat(fontSize) / 13,
  };
  probe.remove();
  return palette;
}

/** @type {ReturnType<typeof read> | null} */
let current = null;
on(["theme"], () => (current = null));

export function palette() {
  return (current ??= read());
}

/** The light theme's, so that a run keeps its colour and marker when the theme changes. @type {number[][] | undefined} */
let lightRuns;

/** The colour that is farthest from the nearest of these. @param {number[]} used */
function farthestFrom(used) {
  const all = (lightRuns ??= read("always-light").runs.map(channels));
  const gaps = all.map((own) =>
    Math.min(...used.map((other) => Math.hypot(...own.map((value, i) => value - all[other][i])))),
  );
  return gaps.indexOf(Math.max(...gaps));
}

/** Each method has its own colour. Where two runs have the same, the later one borrows a free one. */
const ownColours = memo((/** @type {Scene["methods"]} */ methods, /** @type {Catalogue["methods"]} */ entries) => {
  /** @type {number[]} */
  const colours = [];
  for (const { name, colour } of entries) {
    const first = methods.findIndex(({ method }) => method === name);
    if (first >= 0 && !colours.includes(colour)) colours[first] = colour;
  }
  for (const index of methods.keys()) colours[index] ??= farthestFrom(Object.values(colours));
  return colours;
});

/** Which of the colours a run has. @param {number} index */
export function colourNumber(index) {
  const { methods, view } = state.scene;
  const own = view.colours === "method" ? ownColours(methods, state.catalogue.methods)[index] : undefined;
  return own ?? index % RUN_COLOURS;
}

/** @param {number} index */
export function runStyle(index) {
  return numberedStyle(colourNumber(index));
}

/** @param {number} number of a colour */
export function numberedStyle(number) {
  return { colour: palette().runs[number], marker: MARKERS[number % MARKERS.length] };
}

/** The red, green and blue of a colour from the palette. @param {string} colour */
export function channels(colour) {
  return (colour.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
}

/** @param {number} sides @param {number} radius @param {number} turn */
function regular(sides, radius, turn) {
  return Array.from({ length: sides }, (_, corner) => {
    const angle = turn + (2 * Math.PI * corner) / sides;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

/** @param {number} turn */
function plus(turn) {
  const arm = [
    [-0.36, -0.36],
    [-0.36, -1.2],
    [0.36, -1.2],
  ];
  return [0, 1, 2, 3].flatMap((quarter) => {
    const [cos, sin] = [Math.cos(turn + (quarter * Math.PI) / 2), Math.sin(turn + (quarter * Math.PI) / 2)];
    return arm.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
  });
}

/** The corners of each marker, for a radius of about 1. @type {Record<Marker, number[][]>} */
export const OUTLINES = {
  circle: regular(20, 1, 0),
  target: regular(20, 1, 0),
  square: regular(4, 1.25, Math.PI / 4),
  triangle: regular(3, 1.35, 0),
  diamond: regular(4, 1.3, 0),
  wedge: regular(3, 1.35, Math.PI),
  cross: plus(Math.PI / 4),
  plus: plus(0),
};
