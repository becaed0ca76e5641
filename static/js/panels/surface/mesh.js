// The surface as triangles in the unit cube, and lines on it. A line is a list of points of three numbers.

/** @import { Surface } from "../../protocol" */
/** @typedef {ReturnType<typeof meshOf>} Mesh */

const WIRES = 20;
// Heights beyond the cube matter only for where the surface leaves it.
const FARTHEST = 4;

/** With every other node, where that keeps the last. @param {Surface} surface @returns {Surface} */
export function coarser(surface) {
  /** @type {<Item>(items: Item[]) => Item[]} */
  const halved = (items) => (items.length % 2 ? items.filter((_, i) => i % 2 === 0) : items);
  return {
    ...surface,
    heights: halved(surface.heights).map(halved),
    excess: surface.excess && halved(surface.excess).map(halved),
  };
}

/** @param {Surface} surface */
export function meshOf({ window: [left, right, bottom, top], heights, floor, ceiling, levels, excess }) {
  const [columns, rows] = [heights[0].length, heights.length];
  const ranges = [
    [left, right],
    [bottom, top],
    [floor, ceiling],
  ];
  /** From the map's coordinates and f. @param {(number | null)[]} point */
  const toCube = (point) => ranges.map(([low, high], i) => ((point[i] ?? NaN) - low) / (high - low));
  const lifted = (/** @type {number | null} */ f) =>
    Math.max(-FARTHEST, Math.min(((f ?? NaN) - floor) / (ceiling - floor), FARTHEST));
  const points = heights.flatMap((row, j) => row.map((f, i) => [i / (columns - 1), j / (rows - 1), lifted(f)]));
  const at = (/** @type {number} */ i, /** @type {number} */ j) =>
    (heights[j]?.[i] ?? null) !== null && points[j * columns + i];
  const slopes = points.map((point, node) => {
    const [i, j] = [node % columns, Math.floor(node / columns)];
    return [0, 1].map((axis) => {
      const [before, after] = [at(i - 1 + axis, j - axis) || point, at(i + 1 - axis, j + axis) || point];
      return (after[2] - before[2]) / (after[axis] - before[axis]) || 0;
    });
  });
  // Colours go by the map's levels, which crowd where the function is flat, so that a valley's floor shows.
  const steps = [0, ...levels.map(lifted).filter((level) => level > 0 && level < 1), 1];
  const ranks = points.map(([, , z]) => {
    const below = Math.max(
      0,
      Math.min(
        steps.findLastIndex((step) => step <= z),
        steps.length - 2,
      ),
    );
    const rank = (below + (z - steps[below]) / (steps[below + 1] - steps[below])) / (steps.length - 1);
    return Math.max(0, Math.min((rank + z) / 2, 1));
  });
  /** @type {number[][]} */
  const triangles = [];
  for (let a = 0; a < columns * (rows - 1); a++) {
    if (a % columns === columns - 1) continue;
    for (const corners of [
      [a, a + 1, a + columns + 1],
      [a, a + columns + 1, a + columns],
    ]) {
      const zs = corners.map((node) => points[node][2]);
      if (Math.min(...zs) <= 1 && Math.max(...zs) >= 0) triangles.push(corners);
    }
  }

  /** Where a quantity that is known at the nodes changes sign. @param {number[]} field */
  function zeros(field) {
    return triangles.flatMap((corners) => {
      const [a, b, c] = corners;
      if (field[a] > 0 === field[b] > 0 && field[a] > 0 === field[c] > 0) return [];
      const ends = corners.flatMap((from, i) => {
        const to = corners[(i + 1) % 3];
        const share = field[from] / (field[from] - field[to]);
        return field[from] > 0 === field[to] > 0 ? [] : [between(points[from], points[to], share)];
      });
      return [ends];
    });
  }

  /** @param {number} count of gaps between them */
  function wires(count) {
    const picks = (/** @type {number} */ nodes) =>
      Array.from({ length: count + 1 }, (_, k) => Math.round((k * (nodes - 1)) / count));
    return [
      ...picks(rows).map((j) => points.slice(j * columns, (j + 1) * columns)),
      ...picks(columns).map((i) => heights.map((_, j) => points[j * columns + i])),
    ];
  }

  /** @param {number} x @param {number} y */
  function heightAt(x, y) {
    const [u, v] = [x * (columns - 1), y * (rows - 1)];
    const [i, j] = [Math.max(0, Math.min(u | 0, columns - 2)), Math.max(0, Math.min(v | 0, rows - 2))];
    const row = (/** @type {number} */ node) => points[node][2] + (u - i) * (points[node + 1][2] - points[node][2]);
    return (1 - v + j) * row(j * columns + i) + (v - j) * row((j + 1) * columns + i);
  }

  const rims = [points.map(([, , z]) => z - 1), points.map(([, , z]) => -z)].flatMap(zeros);
  const edges = [...wires(1), ...rims];
  return {
    excess: excess?.flat(),
    ranges,
    toCube,
    points,
    slopes,
    ranks,
    triangles,
    zeros,
    heightAt,
    wires: wires(WIRES),
    edges,
  };
}

/** @param {number[]} from @param {number[]} to @param {number} share */
export function between(from, to, share) {
  return from.map((start, i) => start + share * (to[i] - start));
}

/** The part of a segment in the cube, or null. `room` widens the cube up and down. @param {number[]} from @param {number[]} to */
export function withinCube(from, to, room = 1e-6) {
  let [enter, leave] = [0, 1];
  for (let i = 0; i < 3; i++) {
    const slack = i === 2 ? room : 1e-6;
    const [a, b] = [(-slack - from[i]) / (to[i] - from[i]), (1 + slack - from[i]) / (to[i] - from[i])];
    [enter, leave] = [Math.max(enter, Math.min(a, b)), Math.min(leave, Math.max(a, b))];
  }
  return enter <= leave ? [enter ? between(from, to, enter) : from, leave < 1 ? between(from, to, leave) : to] : null;
}
