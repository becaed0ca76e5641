// Places labels. Each touches its own figure, has a leader to it, or goes into a legend, and none covers a line, a
// marker or another label. A figure with a `label` is all that it takes to add one, and any bold line is an obstacle.

import { grown, overlap } from "./geometry.js";
import { Ink } from "./ink.js";
import { legendsFor, paintLegend } from "./legend.js";
import { palette } from "./palette.js";

/** @import { Box } from "./geometry.js" */
/** @import { Marker } from "./palette.js" */
/** A place on a figure, with the direction in which its label should lie. @typedef {[number, number, number, number]} Anchor */
/**
 * @typedef {object} Label
 * @property {string} text
 * @property {string} [short] stands in for the text where that has no room
 * @property {string} colour
 * @property {string} [ink] what its figure was traced as, if not its colour
 * @property {Anchor[]} anchors the best first
 * @property {number} gap between an anchor and the text
 * @property {boolean} [bold]
 * @property {boolean} [large]
 * @property {boolean} [vital] placed first
 * @property {Marker} [marker] makes it the name of a path, which may go into the legend
 * @property {number} [rank] its place in the legend
 * @property {boolean} [minor] small, placed last, and left out unless it can lie on an anchor
 * @property {boolean} [fixed] a minor label that lies on its first anchor whatever is there
 */
/** @typedef {{label: Label, area: Box, choice: number, leader: number[] | null}} Placed */

// In lines of text. With 0 the label touches its figure.
const LEADERS = [0, 1.3, 2.4, 4];
// More names than this are easier to read in a list.
export const MOST_NAMES = 4;
// The costs that a place is chosen by, in units of one step down a label's anchors.
const [LEADER_COST, CROSSING_COST, HABIT] = [14, 8, 10];

/** Each label's choice in the last picture, so that it does not hop about during a drag. @type {WeakMap<object, Map<string, number>>} */
let habits = new WeakMap();

/** Draw with these in their place, so that a film's labels follow only its own frames. @param {typeof habits} own @param {() => void} draw */
export function withHabits(own, draw) {
  const usual = habits;
  habits = own;
  try {
    draw();
  } finally {
    habits = usual;
  }
}

/** @param {Pick<Label, "bold" | "large" | "minor">} label */
function lettering({ bold, large, minor }) {
  const { font, textSize } = palette();
  const size = textSize * (large ? 1.35 : minor ? 0.8 : 1);
  return { size, face: `${bold ? 650 : 500} ${size}px ${font}` };
}

export class Labeller {
  /** @type {Label[]} */
  #labels = [];
  /** The labels, leaders and legends so far. @type {Box[]} */
  #taken = [];
  #face = "";
  #pen;
  #before;

  /** @param {CanvasRenderingContext2D} pen @param {Box} box */
  constructor(pen, box) {
    this.#pen = pen;
    this.#before = habits.get(pen);
    this.ink = new Ink(box);
  }

  /** @param {Label} label */
  add(label) {
    if (label.anchors.length) this.#labels.push(label);
  }

  draw() {
    const pen = this.#pen;
    const names = this.#labels.filter((label) => label.marker);
    const others = this.#labels.filter((label) => !label.marker && !label.minor);
    // After the vital ones, those with the least choice go first.
    const turn = (/** @type {Label} */ { vital, anchors }) => (vital ? 0 : anchors.length);
    const placed = this.#placeAll(others.sort((a, b) => turn(a) - turn(b)));
    const mark = this.#taken.length;
    let named = names.length > MOST_NAMES ? [] : this.#placeAll(names.toReversed());
    // A legend that has one of the names has them all.
    if (named.length < names.length) [named, this.#taken.length] = [[], mark];
    for (const area of this.#taken) this.ink.cover(area);
    const listed = named.length ? [] : names.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
    const legends = legendsFor(listed, this.ink, (text) => this.#width({ text, bold: true }), this.#before);
    placed.push(...named, ...this.#placeAll(this.#labels.filter((label) => label.minor)));
    const choices = [...placed.map(({ label, choice }) => ({ key: label.text, choice })), ...legends];
    // An inset is labelled on the same pen, and its choices join the map's.
    const kept = this.#before && this.#before.size < 200 ? this.#before : new Map();
    for (const { key, choice } of choices) kept.set(key, choice);
    habits.set(pen, kept);
    pen.setLineDash([]);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    for (const each of placed) this.#write(each);
    for (const legend of legends) paintLegend(pen, legend);
  }

  /** @param {Label[]} labels */
  #placeAll(labels) {
    return labels.flatMap((label) => {
      const best = this.#place(label) ?? (label.short && this.#place({ ...label, text: label.short }));
      if (!best) return [];
      this.#taken.push(grown(best.area, label.minor ? 5 : 2));
      const [x, y, toX, toY] = best.leader ?? [];
      for (let share = 0.2; best.leader && share < 1; share += 0.15) {
        const [left, top] = [x + share * (toX - x), y + share * (toY - y)];
        this.#taken.push({ left, top, right: left, bottom: top });
      }
      return [best];
    });
  }

  /** @param {Label} label @returns {Placed | null} */
  #place(label) {
    const { ink } = this;
    const { size } = lettering(label);
    const [halfWidth, halfHeight] = [this.#width(label) / 2 + 1, 0.52 * size];
    if (label.fixed) {
      const [[x, y]] = label.anchors;
      const left = Math.max(ink.box.left, Math.min(x - halfWidth, ink.box.right - 2 * halfWidth));
      const area = { left, right: left + 2 * halfWidth, top: y - halfHeight, bottom: y + halfHeight };
      return { label, area, choice: 0, leader: null };
    }
    const habit = this.#before?.get(label.text);
    /** @type {Placed | null} */
    let best = null;
    let least = Infinity;
    // A name must point at a part of its path that no other path shares.
    const anchors = label.anchors.filter(
      ([x, y]) => !label.marker || !ink.foreign(grown({ left: x, right: x, top: y, bottom: y }, 3), label.colour),
    );
    for (const [level, length] of (label.minor ? [0] : LEADERS).entries()) {
      for (const [index, anchor] of anchors.entries()) {
        const [x, y, dx, dy] = anchor;
        const choice = 1000 * level + label.anchors.indexOf(anchor);
        let cost = (level && LEADER_COST * (1 + level / 2)) + index / 2 - (choice === habit ? HABIT : 0);
        if (cost >= least) continue;
        const reach = label.gap + length * size;
        const [nearX, nearY] = [x + dx * reach, y + dy * reach];
        // The text's corner, or the middle of a side where it lies squarely beyond the anchor, comes nearest.
        const [atX, atY] = [nearX + halfWidth * side(dx), nearY + halfHeight * side(dy)];
        const area = { left: atX - halfWidth, right: atX + halfWidth, top: atY - halfHeight, bottom: atY + halfHeight };
        if (this.#overlaps(area) || (cost += ink.under(area)) >= least) continue;
        // Beside another figure too, it could be taken for that one's.
        if (
          (label.marker || !(level || label.minor)) &&
          ink.foreign(grown(area, label.gap + 3), label.ink ?? label.colour)
        )
          cost += label.marker ? Infinity : LEADER_COST;
        if (label.marker && this.#overlaps(grown(area, size))) cost += LEADER_COST;
        const leader = level
          ? [x + dx * (label.gap - 5), y + dy * (label.gap - 5), nearX - 2 * dx, nearY - 2 * dy]
          : null;
        const crossed = leader ? this.#crossings(leader) : 0;
        // A name that reaches across another path is better in the legend.
        cost += crossed && label.marker ? Infinity : crossed;
        if (cost < least) [least, best] = [cost, { label, area, choice, leader }];
      }
    }
    return best;
  }

  /** @param {Box} area */
  #overlaps(area) {
    return this.#taken.some((other) => overlap(area, other));
  }

  /** The cost of what a leader runs over, once clear of its own figure. @param {number[]} leader */
  #crossings([x, y, toX, toY]) {
    const length = Math.hypot(toX - x, toY - y);
    let cost = 0;
    for (let run = 8; run < length; run += 3) {
      const [left, top] = [x + ((toX - x) * run) / length, y + ((toY - y) * run) / length];
      const spot = { left, top, right: left, bottom: top };
      if (this.#overlaps(spot)) return Infinity;
      if (this.ink.under(spot) === Infinity) cost += CROSSING_COST;
    }
    return cost;
  }

  /** @param {Pick<Label, "text" | "bold" | "large" | "minor">} label */
  #width(label) {
    this.#use(lettering(label).face);
    return this.#pen.measureText(label.text).width;
  }

  /** Setting a font makes the browser bring the page's styles up to date. @param {string} face */
  #use(face) {
    if (face !== this.#face) this.#pen.font = this.#face = face;
  }

  /** @param {Placed} placed */
  #write({ label, area, leader }) {
    const pen = this.#pen;
    const { size, face } = lettering(label);
    const [x, y] = [(area.left + area.right) / 2, (area.top + area.bottom) / 2];
    if (leader) {
      Object.assign(pen, { globalAlpha: 0.8, lineWidth: 0.75 * palette().scale, strokeStyle: label.colour });
      pen.beginPath();
      pen.moveTo(leader[0], leader[1]);
      pen.lineTo(leader[2], leader[3]);
      pen.stroke();
    }
    this.#use(face);
    Object.assign(pen, { globalAlpha: 0.6, lineWidth: size / 4, strokeStyle: palette().paper });
    if (!label.fixed) pen.strokeText(label.text, x, y);
    Object.assign(pen, { globalAlpha: 1, fillStyle: label.colour });
    pen.fillText(label.text, x, y);
  }
}

/** From −1 to 1: how far a text's middle lies to one side of its nearest point. @param {number} part of a unit vector */
const side = (part) => Math.max(-1, Math.min(4 * part, 1));

/** All round a point, or roughly in one direction from it. @param {number} x @param {number} y @param {number} [towards] @returns {Anchor[]} */
export function around(x, y, towards) {
  const angles =
    towards === undefined
      ? [0, -2, 2, 4, -1, 1, -3, 3].map((eighth) => (eighth * Math.PI) / 4)
      : [0, -0.5, 0.5, -1, 1].map((turn) => towards + turn);
  return angles.map((angle) => [x, y, Math.cos(angle), Math.sin(angle)]);
}

/** On both sides of a line, at these shares of its length. @param {number[][]} pieces @param {number[]} shares @returns {Anchor[]} */
export function along(pieces, shares) {
  /** @type {{x: number, y: number, dx: number, dy: number, length: number, before: number}[]} */
  const segments = [];
  let total = 0;
  for (const piece of pieces) {
    for (let i = 0; i + 3 < piece.length; i += 2) {
      const [dx, dy] = [piece[i + 2] - piece[i], piece[i + 3] - piece[i + 1]];
      const length = Math.hypot(dx, dy);
      if (length > 0) segments.push({ x: piece[i], y: piece[i + 1], dx, dy, length, before: total });
      total += length;
    }
  }
  return shares.flatMap((share) => {
    const segment = segments.find((each) => each.before + each.length >= share * total);
    if (!segment) return [];
    const part = (share * total - segment.before) / segment.length;
    const [x, y] = [segment.x + part * segment.dx, segment.y + part * segment.dy];
    const [nx, ny] = [segment.dy / segment.length, -segment.dx / segment.length];
    return /** @type {Anchor[]} */ ([
      [x, y, nx, ny],
      [x, y, -nx, -ny],
    ]);
  });
}
