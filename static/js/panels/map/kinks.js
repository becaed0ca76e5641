// The map's layer for a regulariser: the places where it has a kink.

import { regulariserOf } from "../../controls/problem/regulariser.js";
import { palette } from "../../draw/palette.js";
import { state } from "../../state/store.js";

/** @import { Figure } from "../../draw/painter.js" */

/** Only where the map's axes are the two coordinates. @param {number[]} window @returns {Figure[]} */
export function kinkFigures([left, right, bottom, top]) {
  const [regulariser, { dimension, axes }] = [regulariserOf(), state.setup];
  if (!regulariser?.weight || dimension !== 2) return [];
  const colour = palette().muted;
  if (regulariser.norm === "l2") return [{ xy: [0, 0], colour, marker: "circle", size: 4, hollow: true }];
  const lines = [
    [0, bottom, 0, top],
    [left, 0, right, 0],
  ];
  return lines.map((xy, i) => ({ xy, colour, width: 1, dash: [2, 4], label: `${axes[i]} = 0`, minor: true }));
}
