// Puts each label beside its figure, where it covers the least.

import { OUTLINES, palette } from "./palette.js";

/** @import { Box } from "./geometry.js" */
/** @import { Marker } from "./palette.js" */
/** A place on a figure, with the direction in which its label should lie. @typedef {[number, number, number, number]} Anchor */
/** @typedef {{text: string, colour: string, anchors: Anchor[], bold?: boolean, large?: boolean, marker?: Marker, gap: number}} Label */

const CELL = 6;
const LABEL_INK = 12;

/** Which anchor each label had in the last picture, so that it does not hop about during a drag. @type {WeakMap<object, Map<string, number>>} */
const habits = new WeakMap();

export class Labeller {
  /** @type {Label[]} */
  #labels = [];
  /** @type {Box[]} */
  #covers = [];

  /** @param {Box} box */
  constructor(box) {
    this.box = box;
    this.columns = Math.max(1, Math.ceil(box.right / CELL) + 1);
    this.ink = new Uint8Array(this.columns * Math.max(1, Math.ceil(box.bottom / CELL) + 1));
  }

  /** Note a line that labels should keep off. @param {number[]} piece @param {number} weight */
  avoid(piece, weight) {
    // A dense scribble is covered well enough by some of its strokes.
    const stride = 2 * Math.ceil(piece.length / 600);
    for (let i = 0; i + 3 < piece.length; i += stride) {
      const [x, y, dx, dy] = [piece[i], piece[i + 1], piece[i + 2] - piece[i], piece[i + 3] - piece[i + 1]];
      const count = Math.ceil(Math.hypot(dx, dy) / CELL) || 1;
      for (let k = 0; k <= count; k++) {
        const cell =
          Math.floor((y + (dy * k) / count) / CELL) * this.columns + Math.floor((x + (dx * k) / count) / CELL);
        if (this.ink[cell] < weight) this.ink[cell] = weight;
      }
    }
  }

  /** An `opaque` area lies over the picture's top edge, and labels go below it. @param {Box & {opaque?: boolean}} area */
  reserve(area) {
    if (area.opaque) this.#covers.push(area);
    this.#cells(area, (cell) => (this.ink[cell] = LABEL_INK));
  }

  /** @param {Label} label */
  add(label) {
    if (label.anchors.length) this.#labels.push(label);
  }

  /** @param {CanvasRenderingContext2D} pen */
  draw(pen) {
    const { font, textSize, paper } = palette();
    const before = habits.get(pen);
    const now = new Map();
    habits.set(pen, now);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: textSize / 3.5, strokeStyle: paper });
    pen.setLineDash([]);
    let lastFace = "";
    // Those with the least choice go first.
    for (const label of this.#labels.toSorted((a, b) => a.anchors.length - b.anchors.length)) {
      const size = label.large ? 1.35 * textSize : textSize;
      const face = `${label.bold ? 650 : 500} ${size}px ${font}`;
      // Setting a font makes the browser bring the page's styles up to date.
      if (face !== lastFace) pen.font = lastFace = face;
      const indent = label.marker ? 0.75 * size : 0;
      const [halfWidth, halfHeight] = [pen.measureText(label.text).width / 2 + 1 + indent, size * 0.58];
      const options = label.anchors.map(([x, y, dx, dy], index) => {
        const reach = label.gap + Math.abs(dx) * halfWidth + Math.abs(dy) * halfHeight;
        const [wantX, wantY] = [x + dx * reach, y + dy * reach];
        const atX = Math.max(this.box.left + halfWidth + 2, Math.min(wantX, this.box.right - halfWidth - 2));
        const over = this.#covers.filter(({ left, right }) => atX + halfWidth > left && atX - halfWidth < right);
        const ceiling = Math.max(this.box.top, ...over.map((cover) => cover.bottom));
        const atY = Math.max(ceiling + halfHeight + 2, Math.min(wantY, this.box.bottom - halfHeight - 2));
        const area = { left: atX - halfWidth, right: atX + halfWidth, top: atY - halfHeight, bottom: atY + halfHeight };
        let cost = 0.6 * index + Math.hypot(atX - wantX, atY - wantY) / 6 - (before?.get(label.text) === index ? 4 : 0);
        this.#cells(area, (cell) => (cost += this.ink[cell]));
        return { atX, atY, area, cost, index };
      });
      const best = options.reduce((a, b) => (b.cost < a.cost ? b : a));
      now.set(label.text, best.index);
      this.reserve(best.area);
      pen.globalAlpha = 0.8;
      pen.strokeText(label.text, best.atX + indent, best.atY);
      pen.globalAlpha = 1;
      pen.fillStyle = label.colour;
      pen.fillText(label.text, best.atX + indent, best.atY);
      if (!label.marker) continue;
      // A path's name carries its marker, so that the two can be matched without colour.
      pen.beginPath();
      pen.rect(best.area.left, best.atY - size / 16, 1.3 * size, size / 8);
      pen.fill();
      pen.beginPath();
      for (const [x, y] of OUTLINES[label.marker])
        pen.lineTo(best.area.left + size * (0.65 + 0.26 * x), best.atY + 0.26 * size * y);
      pen.fill();
    }
  }

  /** @param {Box} area @param {(cell: number) => void} visit */
  #cells({ left, top, right, bottom }, visit) {
    for (let row = Math.max(0, Math.floor(top / CELL)); row <= bottom / CELL; row++) {
      for (let column = Math.max(0, Math.floor(left / CELL)); column <= right / CELL; column++) {
        const cell = row * this.columns + column;
        if (cell < this.ink.length) visit(cell);
      }
    }
  }
}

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
