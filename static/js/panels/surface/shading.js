// Shades the surface pixel by pixel, and remembers how far away each pixel is, which tells what is hidden.

import { h } from "../../dom.js";
import { channels, palette } from "../../draw/palette.js";
import { VEIL } from "../map/feasible.js";
import { between } from "./mesh.js";

/** @import { Mesh } from "./mesh.js" */
/** @import { Projection } from "./camera.js" */

// How far behind the surface a point may be, in the cube's units, and still count as on it.
const THICKNESS = 0.025;

/** Red, green and blue at each node: by height, and darker where it faces away from the light. @param {Mesh} mesh @param {Projection} view */
function nodeColours({ points, slopes, ranks }, { light, sides }) {
  const { deep, low, high } = palette();
  const [bottom, middle, top] = [deep, low, high].map(channels);
  return points.map((_, node) => {
    const [x, y] = slopes[node].map((slope, i) => (-slope * sides[2]) / sides[i]);
    const lit = (x * light[0] + y * light[1] + light[2]) / Math.hypot(x, y, 1);
    const along = 1.8 * ranks[node];
    const own = along < 1 ? between(bottom, middle, along) : between(middle, top, along - 1);
    // Grey shadows would make the pale heights muddy.
    return between(own, bottom, 0.25 * (1 - lit)).map((channel) => channel * (0.95 + 0.06 * lit));
  });
}

/**
 * @param {Mesh} mesh @param {Projection} view @param {number} width @param {number} height
 * @param {number} density of the image, in its pixels to one of the page's
 */
export function shade(mesh, view, width, height, density) {
  const [columns, rows] = [Math.ceil(width * density), Math.ceil(height * density)];
  const pixels = new ImageData(columns, rows);
  const { data } = pixels;
  const depths = new Float32Array(columns * rows).fill(Infinity);
  const undersides = new Uint8Array(columns * rows);
  const colours = nodeColours(mesh, view);
  const back = channels(palette().contour);
  const veil = channels(palette().infeasible);
  const nodes = mesh.points.map((point, node) => {
    const [x, y, depth] = view.project(point);
    return [
      x * density - 0.5,
      y * density - 0.5,
      depth,
      point[2],
      colours[node][0],
      colours[node][1],
      colours[node][2],
      mesh.excess?.[node] ?? -1,
    ];
  });
  for (const corners of mesh.triangles) {
    const a = nodes[corners[0]];
    const b = nodes[corners[1]];
    const c = nodes[corners[2]];
    const bx = b[0] - a[0];
    const by = b[1] - a[1];
    const cx = c[0] - a[0];
    const cy = c[1] - a[1];
    const area = bx * cy - by * cx;
    const under = area > 0 ? 1 : 0;
    const left = Math.max(0, Math.ceil(Math.min(a[0], b[0], c[0])));
    const right = Math.min(columns - 1, Math.max(a[0], b[0], c[0]));
    const bottom = Math.min(rows - 1, Math.max(a[1], b[1], c[1]));
    for (let y = Math.max(0, Math.ceil(Math.min(a[1], b[1], c[1]))); y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const s = ((x - a[0]) * cy - (y - a[1]) * cx) / area;
        const t = ((y - a[1]) * bx - (x - a[0]) * by) / area;
        const r = 1 - s - t;
        if (!(s > -1e-9 && t > -1e-9 && r > -1e-9)) continue;
        const pixel = y * columns + x;
        const depth = r * a[2] + s * b[2] + t * c[2];
        if (depth >= depths[pixel] || Math.abs(r * a[3] + s * b[3] + t * c[3] - 0.5) > 0.500001) continue;
        depths[pixel] = depth;
        undersides[pixel] = under;
        const dimmed = r * a[7] + s * b[7] + t * c[7] > 0 ? VEIL : 0;
        for (let channel = 0; channel < 3; channel++) {
          const own = r * a[4 + channel] + s * b[4 + channel] + t * c[4 + channel];
          const colour = own + dimmed * (veil[channel] - own);
          data[4 * pixel + channel] = under ? 0.5 * colour + 0.45 * back[channel] : colour;
        }
        data[4 * pixel + 3] = 255;
      }
    }
  }
  const image = h("canvas", { width: columns, height: rows });
  image.getContext("2d")?.putImageData(pixels, 0, 0);

  /**
   * Whether a projected point can be seen. A slope that is seen edge on changes its depth within a pixel, so the
   * neighbours count too. What lies `onTop` of the surface is hidden by its underside, however near.
   * @param {number[]} spot
   */
  function sees([x, y, depth], onTop = false) {
    const [column, row] = [Math.floor(x * density), Math.floor(y * density)];
    if (!(column > 0 && column < columns - 1 && row > 0 && row < rows - 1)) return true;
    const pixel = row * columns + column;
    const clear = (/** @type {number} */ at) => depth < depths[at] + (onTop && undersides[at] ? -THICKNESS : THICKNESS);
    return clear(pixel) || clear(pixel - columns) || clear(pixel + columns) || clear(pixel - 1) || clear(pixel + 1);
  }
  return { image, size: [columns / density, rows / density], sees };
}
