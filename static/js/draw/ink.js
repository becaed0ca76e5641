// What a picture already has on it, and in which colour, on a coarse grid.

/** @import { Box } from "./geometry.js" */

const CELL = 3;
// A cell holds nothing, a hairline, one colour's number, or else something that is of no one colour.
const [HAIRLINE, MIXED] = [1, 255];
const INTERLACE = 12;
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
      const x = line[i] / CELL;
      const y = line[i + 1] / CELL;
      const dx = line[i + 2] / CELL - x;
      const dy = line[i + 3] / CELL - y;
      const count = Math.ceil(Math.max(Math.abs(dx), Math.abs(dy))) || 1;
      for (let k = 0; k <= count; k++)
        this.#mark(((y + (dy * k) / count) | 0) * this.#columns + ((x + (dx * k) / count) | 0), value);
    }
  }

  /** A marker of this colour or, with none, anything else that text must keep off. @param {Box} area @param {string} [colour] */
  cover(area, colour) {
    const value = colour ? this.#numberOf(colour) : MIXED;
    const [first, last, top, bottom] = this.#span(area, 0);
    for (let row = top; row <= bottom; row++)
      for (let column = first; column <= last; column++) this.#mark(row * this.#columns + column, value);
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
    return HAIRLINE_COST * this.#count(area, 1.5, 0);
  }

  /** How many cells of an area hold more than a hairline. @param {Box} area */
  hiddenBy(area) {
    const [first, last, top, bottom] = this.#span(area, 0);
    let count = 0;
    for (let row = top; row <= bottom; row++)
      for (let column = first; column <= last; column++)
        if (this.#cells[row * this.#columns + column] > HAIRLINE) count++;
    return count;
  }

  /** Whether anything but hairlines and this colour is here. @param {Box} area @param {string} colour */
  foreign(area, colour) {
    return this.#count(area, 0, this.#numberOf(colour)) === Infinity;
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

  /** The first and last column and row of an area's cells. @param {Box} area @param {number} margin */
  #span({ left, top, right, bottom }, margin) {
    return [
      Math.max(0, Math.floor((left - margin) / CELL)),
      Math.min(this.#columns - 1, Math.floor((right + margin) / CELL)),
      Math.max(0, Math.floor((top - margin) / CELL)),
      Math.min(this.#cells.length / this.#columns - 1, Math.floor((bottom + margin) / CELL)),
    ];
  }

  /** How many hairlines' cells an area has, or Infinity if it has others than those and `own`. @param {Box} area @param {number} margin @param {number} own */
  #count(area, margin, own) {
    const [first, last, top, bottom] = this.#span(area, margin);
    const [cells, columns] = [this.#cells, this.#columns];
    let hairlines = 0;
    // Interlaced, since most places are refused, and a few rows then show it.
    for (let offset = 0; offset < INTERLACE; offset++) {
      for (let row = top + offset; row <= bottom; row += INTERLACE) {
        for (let cell = row * columns + first, end = row * columns + last; cell <= end; cell++) {
          if (cells[cell] === HAIRLINE) hairlines++;
          else if (cells[cell] && cells[cell] !== own) return Infinity;
        }
      }
    }
    return hairlines;
  }
}
