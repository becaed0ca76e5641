// What a picture already has on it, and in which colour, on a coarse grid.

/** @import { Box } from "./geometry.js" */

const CELL = 3;
// A cell holds nothing, a hairline, one colour's number, or else something that is of no one colour.
const [HAIRLINE, MIXED] = [1, 255];
const HAIRLINE_COST = 0.15;
// Of a denser scribble, this many strokes cover as much as all of them.
const MOST_STROKES = 3000;

export class Ink {
  /** @type {string[]} */
  #colours = [];
  #columns;
  #cells;

  /** @param {Box} box */
  constructor(box) {
    this.box = box;
    this.#columns = Math.max(1, Math.ceil(box.right / CELL) + 2);
    this.#cells = new Uint8Array(this.#columns * Math.max(1, Math.ceil(box.bottom / CELL) + 2));
  }

  /** A line in pixels. One with no colour is a hairline, which text may cross. @param {number[]} line @param {string} [colour] */
  trace(line, colour) {
    const value = colour ? this.#numberOf(colour) : HAIRLINE;
    const stride = 2 * Math.ceil(line.length / 2 / MOST_STROKES);
    for (let i = 0; i + 3 < line.length; i += stride) {
      const [x, y] = [line[i] / CELL, line[i + 1] / CELL];
      const [dx, dy] = [line[i + 2] / CELL - x, line[i + 3] / CELL - y];
      const count = Math.ceil(Math.max(Math.abs(dx), Math.abs(dy))) || 1;
      for (let k = 0; k <= count; k++)
        this.#mark(((y + (dy * k) / count) | 0) * this.#columns + ((x + (dx * k) / count) | 0), value);
    }
  }

  /** A marker of this colour or, with none, anything else that text must keep off. @param {Box} area @param {string} [colour] */
  cover(area, colour) {
    const value = colour ? this.#numberOf(colour) : MIXED;
    this.#some(area, 0, (cell) => (this.#mark(cell, value), false));
  }

  /** What it costs to write here: a little for each hairline, and Infinity over anything else or off the picture. @param {Box} area */
  under(area) {
    const { box } = this;
    if (
      area.left < box.left + 2 ||
      area.right > box.right - 2 ||
      area.top < box.top + 2 ||
      area.bottom > box.bottom - 2
    )
      return Infinity;
    let hairlines = 0;
    const blocked = this.#some(area, 1.5, (cell) => ((hairlines += this.#cells[cell]), this.#cells[cell] > HAIRLINE));
    return blocked ? Infinity : HAIRLINE_COST * hairlines;
  }

  /** Whether anything but hairlines and this colour is here. @param {Box} area @param {string} colour */
  foreign(area, colour) {
    const own = this.#numberOf(colour);
    return this.#some(area, 0, (cell) => this.#cells[cell] > HAIRLINE && this.#cells[cell] !== own);
  }

  /** @param {string} colour */
  #numberOf(colour) {
    if (!this.#colours.includes(colour)) this.#colours.push(colour);
    return Math.min(HAIRLINE + 1 + this.#colours.indexOf(colour), MIXED);
  }

  /** @param {number} cell @param {number} value */
  #mark(cell, value) {
    const was = this.#cells[cell];
    if (was <= HAIRLINE) this.#cells[cell] = value;
    else if (value !== HAIRLINE && value !== was) this.#cells[cell] = MIXED;
  }

  /** @param {Box} area @param {number} margin @param {(cell: number) => boolean} test */
  #some({ left, top, right, bottom }, margin, test) {
    const first = Math.max(0, Math.floor((left - margin) / CELL));
    const last = Math.min(this.#columns - 1, (right + margin) / CELL);
    const lowest = Math.min(this.#cells.length / this.#columns - 1, (bottom + margin) / CELL);
    for (let row = Math.max(0, Math.floor((top - margin) / CELL)); row <= lowest; row++)
      for (let column = first; column <= last; column++) if (test(row * this.#columns + column)) return true;
    return false;
  }
}
