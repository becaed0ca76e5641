// Affine maps, and cutting lines to a box.

/** (x, y) goes to (ax + cy + e, bx + dy + f), as on a canvas. @typedef {number[]} Affine */
/** In pixels, with y downwards. @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** Left, right, bottom, top. @typedef {number[]} Window */

/** @param {Affine} m @param {number} x @param {number} y */
export function apply(m, x, y) {
  return [m[0] * x + m[2] * y + m[4], m[1] * x + m[3] * y + m[5]];
}

/** `inner`, then `outer`. @param {Affine} outer @param {Affine} inner @returns {Affine} */
export function compose(outer, inner) {
  const linear = [outer[0], outer[1], outer[2], outer[3], 0, 0];
  return [
    ...apply(linear, inner[0], inner[1]),
    ...apply(linear, inner[2], inner[3]),
    ...apply(outer, inner[4], inner[5]),
  ];
}

/** @param {Affine} m @returns {Affine} */
export function invert([a, b, c, d, e, f]) {
  const det = a * d - b * c;
  return [d, -b, -c, a, c * f - d * e, b * e - a * f].map((entry) => entry / det);
}

/** The map that puts a window on a box. @param {Window} window @param {Box} box @returns {Affine} */
export function fitting([left, right, bottom, top], box) {
  const across = (box.right - box.left) / (right - left);
  const up = (box.top - box.bottom) / (top - bottom);
  return [across, 0, 0, up, box.left - across * left, box.bottom - up * bottom];
}

/** The least window that holds this one and has equal axes on the box. @param {Window} window @param {Box} box */
export function squared([left, right, bottom, top], box) {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const unit = Math.max((right - left) / width, (top - bottom) / height) / 2;
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  return [x - unit * width, x + unit * width, y - unit * height, y + unit * height];
}

/** @param {Box} box @param {number} x @param {number} y */
export function inside(box, x, y) {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

/** @param {Box} box @param {number} by */
export function grown({ left, top, right, bottom }, by) {
  return { left: left - by, top: top - by, right: right + by, bottom: bottom + by };
}

/** Rows of two numbers as x, y, x, y, … with NaN for null. @param {(number | null)[][]} points */
export function flat(points) {
  const xy = new Float64Array(2 * points.length);
  points.forEach(([x, y], index) => {
    xy[2 * index] = x ?? NaN;
    xy[2 * index + 1] = y ?? NaN;
  });
  return xy;
}

/**
 * The part of a segment that lies in the box, by Liang and Barsky's method.
 * @param {Box} box @param {number} x @param {number} y @param {number} toX @param {number} toY
 * @returns {number[] | null}
 */
function cut(box, x, y, toX, toY) {
  // Measured from an end at 10²⁰, the crossing would be lost in rounding.
  if (Math.abs(x) + Math.abs(y) > Math.abs(toX) + Math.abs(toY)) {
    const back = cut(box, toX, toY, x, y);
    return back && [back[2], back[3], back[0], back[1]];
  }
  const [dx, dy] = [toX - x, toY - y];
  let [enter, leave] = [0, 1];
  for (const [pace, room] of [
    [-dx, x - box.left],
    [dx, box.right - x],
    [-dy, y - box.top],
    [dy, box.bottom - y],
  ]) {
    if (pace < 0) enter = Math.max(enter, room / pace);
    else if (pace > 0) leave = Math.min(leave, room / pace);
    else if (!(room >= 0)) return null;
  }
  return enter <= leave && Number.isFinite(dx + dy)
    ? [x + enter * dx, y + enter * dy, x + leave * dx, y + leave * dy]
    : null;
}

/**
 * A line in pixels, cut to the box and thinned to about a point a pixel. Each piece is x, y, x, y, …
 * @param {ArrayLike<number>} xy @param {Affine} m @param {Box} box
 */
export function pieces(xy, [a, b, c, d, e, f], box) {
  /** @type {number[][]} */
  const all = [];
  /** @type {number[] | null} */
  let piece = null;
  let [lastX, lastY] = [NaN, NaN];
  for (let i = 0; i < xy.length; i += 2) {
    const x = a * xy[i] + c * xy[i + 1] + e;
    const y = b * xy[i] + d * xy[i + 1] + f;
    if (Math.abs(x - lastX) + Math.abs(y - lastY) < 1 && i + 2 < xy.length) continue;
    const within = inside(box, x, y);
    if (piece && within) piece.push(x, y);
    else {
      const part = Number.isFinite(lastX + x) && !beyond(box, lastX, lastY, x, y) && cut(box, lastX, lastY, x, y);
      if (part && piece) piece.push(part[2], part[3]);
      else if (part || within) all.push((piece = part || [x, y]));
      if (!within) piece = null;
    }
    lastX = x;
    lastY = y;
  }
  return all;
}

/** Whether both ends lie past the same side. @param {Box} box @param {number} x @param {number} y @param {number} u @param {number} v */
function beyond({ left, top, right, bottom }, x, y, u, v) {
  return (x < left && u < left) || (x > right && u > right) || (y < top && v < top) || (y > bottom && v > bottom);
}

/** Beyond these limits, neighbouring pixels are the same number or no number at all. @param {Window} window */
export function isDrawable([left, right, bottom, top]) {
  const [across, up] = [right - left, top - bottom];
  return (
    across > 1e-12 * Math.abs(left + right) && up > 1e-12 * Math.abs(bottom + top) && across > 1e-100 && across < 1e100
  );
}

/** @param {Box} a @param {Box} b */
export function overlap(a, b) {
  return a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;
}
