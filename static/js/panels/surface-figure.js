// The Plotly figure of a surface.

import { palette } from "../draw/palette.js";
import { plain } from "../draw/plotly.js";
import { state } from "../state/store.js";
import { mapWindow } from "./map.js";
import { plotlyCamera } from "./surface-camera.js";

/** @import { Surface } from "../protocol" */

/** @param {Surface} surface @param {number} width @param {number} height */
export function surfaceFigure({ window: [left, right, bottom, top], heights, floor, ceiling, levels }, width, height) {
  const colours = palette();
  const spaced = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ count) =>
    Array.from({ length: count }, (_, i) => from + ((to - from) * i) / (count - 1));
  const axis = (/** @type {string} */ title, /** @type {number[]} */ range) => ({
    title: { text: plain(title) },
    range,
    nticks: 5,
    gridcolor: colours.rule,
    zeroline: false,
    showspikes: false,
    showbackground: false,
  });
  const middle = Math.max(0.02, Math.min(((levels[levels.length >> 1] ?? floor) - floor) / (ceiling - floor), 0.5));
  const trace = {
    type: "surface",
    x: spaced(left, right, heights[0].length),
    y: spaced(bottom, top, heights.length),
    z: heights.map((row) =>
      row.map((z) => (z === null ? null : Math.max(2 * floor - ceiling, Math.min(z, 4 * ceiling - 3 * floor)))),
    ),
    cmin: floor,
    cmax: ceiling,
    colorscale: [
      [0, colours.deep],
      [middle, colours.middle],
      [1, colours.low],
    ],
    showscale: false,
    hoverinfo: "skip",
    lighting: { ambient: 0.93, diffuse: 0.1, specular: 0, fresnel: 0 },
    contours: {
      x: { highlight: false },
      y: { highlight: false },
      z: {
        show: true,
        highlight: false,
        color: colours.contour,
        start: floor,
        end: ceiling,
        size: (ceiling - floor) / 12,
      },
    },
  };
  const shape = mapWindow().equal ? Math.sqrt((right - left) / (top - bottom)) : 1;
  const size = (Math.min(1.02, (0.95 * width) / height) * 0.97) / Math.max(shape, 1 / shape) ** 0.6;
  const scene = {
    xaxis: axis(state.setup.axes[0], [left, right]),
    yaxis: axis(state.setup.axes[1], [bottom, top]),
    zaxis: axis("f", [floor - 0.04 * (ceiling - floor), ceiling]),
    aspectmode: "manual",
    aspectratio: { x: size * shape, y: size / shape, z: 0.65 * size },
    camera: plotlyCamera(),
    dragmode: "turntable",
    hovermode: false,
  };
  const font = { family: colours.font, size: 0.85 * colours.textSize, color: colours.muted };
  return {
    data: [trace],
    layout: {
      width,
      height,
      font,
      scene,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: colours.paper,
    },
  };
}
