// Draws a surface on its floor, with axes.

import { stroke } from "../../draw/painter.js";
import { palette } from "../../draw/palette.js";
import { planeAxes } from "../../state/projection.js";
import { state } from "../../state/store.js";
import { show } from "../../text.js";
import { mapWindow } from "../map/map.js";
import { chooseAngle, projection } from "./camera.js";
import { between, withinCube } from "./mesh.js";
import { shade } from "./shading.js";

/** @import { Box } from "../../draw/geometry.js" */
/** @import { Mesh } from "./mesh.js" */
/** @import { Projection } from "./camera.js" */
/** @typedef {ReturnType<typeof paintSurface>} Stage */

const FLOOR = -0.04;
const CORNERS = [
  [0, 0, FLOOR],
  [1, 0, FLOOR],
  [1, 1, FLOOR],
  [0, 1, FLOOR],
];
// A tick this little past the end of an axis is kept: the lowest node of a grid is seldom the minimum itself.
const NEARLY = 0.005;
// A line is tested for being hidden this often, in pixels.
const SAMPLE = 3;
const BAND = 12;

/** Round numbers in a range, at most `most` gaps apart. @param {number[]} range @param {number} most */
function ticksOf([low, high], most) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * ([1, 2, 5].find((each) => each * unit * most >= (high - low) * (1 - 1e-9)) ?? 10);
  const slack = NEARLY * (high - low);
  const digits = Math.max(1, Math.min(Math.ceil(Math.log10(Math.max(-low, high) / step)) + 2, 16));
  return Array.from({ length: most + 1 }, (_, i) => (Math.ceil((low - slack) / step) + i) * step)
    .map((value) => ({ text: show(value, digits), share: (value - low) / (high - low) }))
    .filter(({ share }) => share < 1 + NEARLY);
}

/**
 * Lines in the cube as lines of pixels, x, y, x, y, …, in their seen and hidden stretches.
 * @param {number[][][]} lines @param {Projection} view @param {(point: number[]) => boolean} sees
 * @param {number} [room] above and below the cube
 */
export function split(lines, { project }, sees, room) {
  /** @type {{seen: number[][], hidden: number[][], endsSeen: boolean}} */
  const parts = { seen: [], hidden: [], endsSeen: false };
  for (const line of lines) {
    let open = /** @type {{xy: number[], seen: boolean} | null} */ (null);
    for (let i = 1; i < line.length; i++) {
      const ends = withinCube(line[i - 1], line[i], room);
      if (ends?.[0] !== line[i - 1]) open = null;
      if (!ends) continue;
      const [from, to] = ends.map(project);
      // A long path is a scribble, in which the middle of each step says enough.
      const count = Math.ceil(Math.min(Math.hypot(to[0] - from[0], to[1] - from[1]) / SAMPLE, 2e4 / line.length));
      for (let k = 0; k < count; k++) {
        const seen = sees(between(ends[0], ends[1], (k + 0.5) / count));
        if (open?.seen === seen) continue;
        const [x, y] = between(from, to, k / count);
        if (k) open?.xy.push(x, y);
        open = { xy: [x, y], seen };
        parts.endsSeen = seen;
        parts[seen ? "seen" : "hidden"].push(open.xy);
      }
      open?.xy.push(to[0], to[1]);
    }
  }
  return parts;
}

/**
 * The two edges of the floor that are lowest on the screen, and the upright at its left corner, each with its ticks.
 * @param {Mesh} mesh @param {Projection} view
 */
function axesOf({ ranges }, { project, sight }) {
  const [x, y] = [0, 1].map((axis) => Number(sight[axis] < 0 !== sight[2] > 0));
  const corner = CORNERS.reduce((a, b) => (project(b)[0] < project(a)[0] ? b : a));
  /** @type {((share: number) => number[])[]} */
  const edges = [(share) => [share, y, FLOOR], (share) => [x, share, FLOOR], (share) => [corner[0], corner[1], share]];
  return edges.map((at, axis) => {
    const [from, to, middle] = [at(0), at(1), [0.5, 0.5, FLOOR]].map(project);
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const across = [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
    // Away from the middle, and downwards if the floor is seen edge on.
    const side = (from[0] - middle[0]) * across[0] + (from[1] + 1 - middle[1]) * across[1] < 0 ? -1 : 1;
    const normal = axis === 2 ? [-1, 0] : across.map((each) => side * each);
    const letters = Math.max(...ticksOf(ranges[axis], 5).map(({ text }) => text.length));
    const room = palette().textSize * (axis === 2 ? 1.5 : 1.7 + 0.55 * letters * Math.abs(normal[1]));
    const most = Math.min(Math.floor(length / room), 7);
    return { at, normal, ticks: most > 1 ? ticksOf(ranges[axis], most) : [], title: [...planeAxes(), "f"][axis] };
  });
}

/**
 * Upright words beside the axes. One that would run into another is left out.
 * @param {CanvasRenderingContext2D} pen @param {ReturnType<typeof axesOf>} axes @param {Projection} view
 * @param {number} width
 */
function letter(pen, axes, { project }, width) {
  const { font, textSize, muted, ink } = palette();
  /** @type {Box[]} */
  const taken = [];
  /** @param {string} text @param {number[]} spot @param {number[]} normal @param {number} gap @returns how far it reaches */
  function write(text, [x, y], [dx, dy], gap) {
    const [across, up] = [pen.measureText(text).width / 2 + 2, 0.55 * textSize];
    const half = Math.abs(dx) * across + Math.abs(dy) * up;
    const [atX, atY] = [Math.max(across, Math.min(x + dx * (gap + half), width - across)), y + dy * (gap + half)];
    const box = { left: atX - across, right: atX + across, top: atY - up, bottom: atY + up };
    if (taken.some((b) => b.left < box.right && box.left < b.right && b.top < box.bottom && box.top < b.bottom))
      return 0;
    taken.push({ ...box, left: box.left - 0.2 * textSize, right: box.right + 0.2 * textSize });
    pen.fillText(text, atX, atY);
    return gap + 2 * half;
  }
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  for (const [axis, { at, normal, ticks, title }] of axes.entries()) {
    if (ticks.length === 0) continue;
    const spots = ticks.map(({ share }) => project(at(share)));
    const marks = spots.map(([x, y]) => [x, y, x + 0.3 * textSize * normal[0], y + 0.3 * textSize * normal[1]]);
    stroke(pen, marks, muted, 1, []);
    Object.assign(pen, { font: `400 ${0.88 * textSize}px ${font}`, fillStyle: muted });
    const reach = Math.max(...ticks.map(({ text }, i) => write(text, spots[i], normal, 0.4 * textSize)));
    Object.assign(pen, { font: `500 ${textSize}px ${font}`, fillStyle: ink });
    if (axis === 2) write(title, project(at(1)), [0, -1], 0.6 * textSize);
    else write(title, project(at(0.5)), normal, reach + 0.1 * textSize);
  }
  return taken;
}

/** Upright bands that cover these pixels. @param {number[][]} spots */
function bandsOver(spots) {
  /** @type {Map<number, Box>} */
  const bands = new Map();
  for (const [x, y] of spots) {
    const left = BAND * Math.floor(x / BAND);
    const { top = y, bottom = y } = bands.get(left) ?? {};
    bands.set(left, { left, right: left + BAND, top: Math.min(top, y), bottom: Math.max(bottom, y) });
  }
  return [...bands.values()];
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Mesh} mesh @param {number} width @param {number} height
 * @param {number} density of the shading
 */
export function paintSurface(pen, mesh, width, height, density) {
  const { textSize, scale, muted, rule, ink } = palette();
  const [across, up, tall] = mesh.ranges;
  const shape = mapWindow().equal ? ((across[1] - across[0]) / (up[1] - up[0])) ** 0.7 : 1;
  if (!state.scene.view.camera && !state.busy) chooseAngle(mesh, shape);
  const margin = (/** @type {number[][]} */ ...ranges) =>
    textSize * (1.1 + 0.55 * Math.max(...ranges.flatMap((range) => ticksOf(range, 6)).map(({ text }) => text.length)));
  const box = {
    left: margin(tall),
    right: width - margin(across, up),
    top: 0.9 * textSize,
    bottom: height - 2 * textSize,
  };
  const shown = [...CORNERS, ...[...mesh.points, ...mesh.edges.flat()].filter(([, , z]) => z >= 0 && z < 1 + NEARLY)];
  const upright = axesOf(mesh, projection(shape, CORNERS, box))[2].at(1.12);
  const view = projection(shape, [...shown, upright], box);
  const { image, size, sees } = shade(mesh, view, width, height, density);
  const axes = axesOf(mesh, view);
  const flatten = (/** @type {number[][]} */ line) => line.flatMap((point) => view.project(point).slice(0, 2));
  const visible = (/** @type {number[][][]} */ lines) => split(lines, view, (point) => sees(view.project(point))).seen;

  pen.save();
  pen.lineJoin = pen.lineCap = "round";
  const grid = [0, 1].flatMap((axis) =>
    axes[axis].ticks.map(({ share }) => [0, 1].map((end) => (axis ? [end, share, FLOOR] : [share, end, FLOOR]))),
  );
  stroke(pen, [[...CORNERS, CORNERS[0]], ...grid].map(flatten), rule, 1, []);
  stroke(
    pen,
    axes.map(({ at }, axis) => flatten([at(axis === 2 ? FLOOR : 0), at(1)])),
    muted,
    1,
    [],
  );
  pen.drawImage(image, 0, 0, size[0], size[1]);
  pen.globalAlpha = 0.16;
  stroke(pen, visible(mesh.wires), ink, 0.6 * scale, []);
  pen.globalAlpha = 1;
  // Where the surface turns away from the eye.
  const [x, y, z] = view.sight;
  const horizons = mesh.zeros(mesh.slopes.map((slope) => slope[0] * x + slope[1] * y - z));
  stroke(pen, visible([...mesh.edges, ...horizons]), muted, 0.9 * scale, []);
  const taken = letter(pen, axes, view, width);
  pen.restore();

  /** A step is a straight line, which cuts under a crest. It counts as seen if the surface over it is. @param {number[]} point */
  const seesPath = ([u, v, w]) => sees(view.project([u, v, Math.max(w, Math.min(mesh.heightAt(u, v), 1) || 0)]), z < 0);
  const rails = axes.flatMap(({ at }) => Array.from({ length: 101 }, (_, i) => at(i / 100)));
  return { mesh, view, seesPath, taken, bulk: bandsOver([...shown, ...rails].map(view.project)) };
}
