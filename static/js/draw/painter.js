// Draws figures on a canvas.

import { apply, grown, inside, pieces } from "./geometry.js";
import { Labeller, along, around } from "./labels.js";
import { OUTLINES, palette } from "./palette.js";
import { thin } from "./thinning.js";

/** @import { Affine, Box } from "./geometry.js" */
/** @import { Anchor, Label } from "./labels.js" */
/** @import { Ink } from "./ink.js" */
/** @import { Marker } from "./palette.js" */
/**
 * A line through `xy`, or markers on it, or both. Sizes are in pixels at the usual text size.
 * @typedef {object} Figure
 * @property {ArrayLike<number>} xy x, y, x, y, … where NaN breaks the line
 * @property {string} colour
 * @property {number} [width] of the line; none without it
 * @property {number[]} [dash]
 * @property {number} [alpha]
 * @property {number} [fill] opacity of the inside
 * @property {boolean} [rings] lets NaN part the inside into several rings
 * @property {boolean} [halo] a rim of paper that lifts it off what is below
 * @property {number} [head] length of an arrowhead at the end
 * @property {boolean} [atTip] its label lies past the arrowhead, if there is room
 * @property {boolean} [vital] an arrow that is labelled however short it is, and before the others
 * @property {boolean} [exit] an arrowhead at the edge, if the line leaves for good
 * @property {Marker} [marker]
 * @property {number} [size] the markers' radius
 * @property {boolean} [hollow]
 * @property {boolean} [pinned] markers beyond the edge are drawn on it
 * @property {string} [label]
 * @property {string} [short] stands in for the label where that has no room
 * @property {boolean} [apart] its label keeps away from other figures of its colour too
 * @property {number} [rank] of a path's name in the legend
 * @property {boolean} [bold]
 * @property {boolean} [large]
 * @property {boolean} [minor] makes the figure a small label alone, on whichever of its points is clear
 * @property {boolean} [fixed] makes a `minor` label lie on its first point whatever is there, moved only to fit the plot
 * @property {number} [towards] makes the figure a label alone, lying this way from its point (radians on screen)
 * @property {Affine} [map] in place of the plot's own; it leads straight to pixels
 * @property {(index: number) => string} [hover] text for a point
 */

// Browsers stroke one long, self-crossing path far more slowly than many short ones.
const STROKE_POINTS = 48;
const MARKED_POINTS = 200;
const SHORTEST_LABELLED = 16;
const ARROW_SHARES = [0.5, 0.4, 0.62, 0.28, 0.75];
const LINE_SHARES = [0.3, 0.45, 0.6, 0.18, 0.75, 0.1, 0.88, 0.04, 0.24, 0.37, 0.52, 0.67, 0.81, 0.14, 0.94, 0.99];

/**
 * @param {CanvasRenderingContext2D} pen @param {Figure[]} figures @param {Affine} map @param {Box} box
 * @param {Box[]} [taken] areas that labels avoid
 * @param {(ink: Ink) => void} [beforeLabels] draws something more, where the figures leave room
 */
export function paint(pen, figures, map, box, taken = [], beforeLabels) {
  const labeller = new Labeller(pen, box);
  const { ink } = labeller;
  for (const area of taken) ink.cover(area);
  pen.save();
  pen.beginPath();
  pen.rect(box.left, box.top, box.right - box.left, box.bottom - box.top);
  pen.clip();
  pen.lineJoin = pen.lineCap = "round";
  for (const figure of figures) {
    pen.fillStyle = figure.colour;
    const own = figure.map ?? map;
    if (figure.fill) fill(pen, figure, own);
    pen.globalAlpha = figure.alpha ?? 1;
    const lines = figure.width ? drawLine(pen, figure, own, box) : [];
    const spots = figure.marker ? drawMarkers(pen, figure, figure.marker, own, box) : [];
    const radius = (figure.size ?? 0) * palette().scale;
    // Text may cross a hairline, such as a contour, and nothing else.
    const solid = (figure.width ?? 0) > 1.1 || figure.marker;
    if (solid || (figure.width ?? 0) > 1) for (const line of lines) ink.trace(line, solid ? inkOf(figure) : undefined);
    for (const spot of spots) ink.cover(square(spot, radius), figure.colour);
    if ((figure.head || figure.exit) && lines.length)
      ink.cover(square(lines[lines.length - 1].slice(-2), 0.4 * (figure.head ?? 10) * palette().scale), figure.colour);
    if (figure.label) labeller.add(labelOf(figure, lines, spots, own, box));
  }
  beforeLabels?.(ink);
  labeller.draw();
  pen.restore();
}

/** @param {Figure} figure */
const inkOf = ({ colour, apart, label }) => (apart ? colour + label : colour);

/** @param {number[]} middle @param {number} half */
const square = ([x, y], half) => ({ left: x - half, right: x + half, top: y - half, bottom: y + half });

/** @param {Figure} figure @param {number[][]} lines @param {number[][]} spots @param {Affine} map @param {Box} box @returns {Label} */
function labelOf(figure, lines, spots, map, box) {
  const { label: text = "", colour, bold, large, minor, fixed, vital, rank, xy, towards } = figure;
  const { scale } = palette();
  const isPath = bold && figure.width && !figure.hollow;
  const label = { text, colour, bold, large, minor, fixed, vital, rank, marker: isPath ? figure.marker : undefined };
  if (minor) {
    const places = Array.from({ length: xy.length / 2 }, (_, i) => apply(map, xy[2 * i], xy[2 * i + 1]));
    return { ...label, gap: 0, anchors: places.map(([x, y]) => [x, y, 0, 0]) };
  }
  const shortest = vital ? 0 : SHORTEST_LABELLED;
  if (lines.some((line) => line.length > 4 || Math.hypot(line[2] - line[0], line[3] - line[1]) > shortest)) {
    const places = figure.head ? [along(lines, ARROW_SHARES), pastTip(lines[0])] : [along(lines, LINE_SHARES)];
    const anchors = (figure.atTip ? places.reverse() : places).flat();
    return { ...label, gap: 5 + 2 * scale, anchors, short: figure.short, ink: inkOf(figure) };
  }
  const [x, y] = spots[0] ?? apply(map, xy[0], xy[1]);
  const hasPoint = spots.length > 0 || (towards !== undefined && inside(box, x, y));
  return { ...label, gap: 6 + 1.3 * (figure.size ?? 0) * scale, anchors: hasPoint ? around(x, y, towards) : [] };
}

/** @param {CanvasRenderingContext2D} pen @param {Figure} figure @param {Affine} map */
function fill(pen, { xy, fill = 0, rings }, map) {
  pen.globalAlpha = fill;
  pen.beginPath();
  for (let i = 0; i < xy.length; i += 2) {
    const [x, y] = apply(map, xy[i], xy[i + 1]);
    if (rings && Number.isNaN(x)) continue;
    if (!(Math.abs(x) + Math.abs(y) < 1e6)) return;
    pen[Number.isNaN(xy[i - 2]) ? "moveTo" : "lineTo"](x, y);
  }
  pen.fill();
}

/** @param {CanvasRenderingContext2D} pen @param {Figure} figure @param {Affine} map @param {Box} box */
function drawLine(pen, figure, map, box) {
  const { scale, paper } = palette();
  const { xy } = figure;
  const width = (figure.width ?? 0) * scale;
  const lines = pieces(thin(xy, map), map, grown(box, figure.exit ? -2 : 2));
  const last = lines.at(-1);
  const [endX, endY] = apply(map, xy[xy.length - 2], xy[xy.length - 1]);
  const arrives = inside(box, endX, endY);
  const head = (arrives ? figure.head : figure.exit && Number.isFinite(endX) ? 13 : 0) ?? 0;
  const tip = head && last && last.length >= 4 ? arrowhead(last, head * scale) : null;
  if (figure.halo) stroke(pen, lines, paper, width + 3 * scale, []);
  stroke(
    pen,
    lines,
    figure.colour,
    width,
    (figure.dash ?? []).map((length) => length * scale),
  );
  if (tip) {
    pen.beginPath();
    for (const [x, y] of tip) pen.lineTo(x, y);
    pen.fill();
  }
  return lines;
}

/** @param {number[]} line @returns {Anchor[]} */
function pastTip(line) {
  const [fromX, fromY, x, y] = line.slice(-4);
  const heading = Math.atan2(y - fromY, x - fromX);
  return around(x + 9 * Math.cos(heading), y + 9 * Math.sin(heading), heading);
}

/** The corners of a head at the line's end. The line is shortened, so that it does not blunt the tip. @param {number[]} line @param {number} size */
function arrowhead(line, size) {
  const [fromX, fromY, x, y] = line.slice(-4);
  const span = Math.hypot(x - fromX, y - fromY);
  if (span < 0.5) return null;
  const length = line.length > 4 ? size : Math.min(size, 0.6 * span);
  const [dx, dy] = [((x - fromX) / span) * length, ((y - fromY) / span) * length];
  if (span > length) line.splice(-2, 2, x - 0.7 * dx, y - 0.7 * dy);
  const wing = (/** @type {number} */ side) => [x - dx + side * 0.42 * dy, y - dy - side * 0.42 * dx];
  return [[x, y], wing(1), [x - 0.8 * dx, y - 0.8 * dy], wing(-1)];
}

/** @param {CanvasRenderingContext2D} pen @param {number[][]} lines @param {string} colour @param {number} width @param {number[]} dash */
export function stroke(pen, lines, colour, width, dash) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dash);
  for (const line of lines) {
    const most = dash.length || line.length < 8 * STROKE_POINTS ? line.length : 2 * STROKE_POINTS;
    for (let from = 0; from + 2 < line.length; from += most) {
      pen.beginPath();
      for (let i = from; i <= from + most && i < line.length; i += 2) pen.lineTo(line[i], line[i + 1]);
      pen.stroke();
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Figure} figure @param {Marker} marker @param {Affine} map @param {Box} box */
function drawMarkers(pen, figure, marker, [a, b, c, d, e, f], box) {
  const { scale, paper } = palette();
  const { xy, colour } = figure;
  const radius = (figure.size ?? 4) * scale;
  const [hollow, room] = [figure.hollow || marker === "target", grown(box, -radius - 1)];
  /** @type {number[][]} */
  const spots = [];
  // On a line, markers that would crowd each other or run into the hundreds say nothing.
  const [least, most] = figure.width ? [3.2 * radius, MARKED_POINTS] : [0.5, Infinity];
  let [lastX, lastY] = [NaN, NaN];
  for (let i = 0; i < xy.length && i < 2 * most; i += 2) {
    const x = a * xy[i] + c * xy[i + 1] + e;
    const y = b * xy[i] + d * xy[i + 1] + f;
    if (!(Math.abs(x - lastX) + Math.abs(y - lastY) < least)) {
      if (inside(box, x, y)) spots.push([x, y]);
      else if (figure.pinned && Number.isFinite(x + y)) {
        spots.push([Math.max(room.left, Math.min(x, room.right)), Math.max(room.top, Math.min(y, room.bottom))]);
      }
    }
    lastX = x;
    lastY = y;
  }
  const trace = (/** @type {number} */ size) => {
    pen.beginPath();
    for (const [x, y] of spots) {
      OUTLINES[marker].forEach(([u, v], corner) => pen[corner ? "lineTo" : "moveTo"](x + size * u, y + size * v));
      pen.closePath();
    }
  };
  trace(radius);
  pen.setLineDash([]);
  pen.fillStyle = hollow ? paper : colour;
  pen.strokeStyle = hollow ? colour : paper;
  pen.lineWidth = (hollow ? 1.7 : 3) * scale;
  if (figure.halo && !hollow) pen.stroke();
  pen.fill();
  if (hollow) pen.stroke();
  pen.fillStyle = colour;
  if (marker === "target") {
    trace(0.4 * radius);
    pen.fill();
  }
  return spots;
}
