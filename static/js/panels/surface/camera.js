// The surface's angle, which is part of the scene, and the projection that follows from it.

import { iconButton } from "../../dom.js";
import { look, state } from "../../state/store.js";
import { t } from "../../text.js";

/** @import { Box } from "../../draw/geometry.js" */
/** @import { Mesh } from "./mesh.js" */
/** @typedef {ReturnType<typeof projection>} Projection */

// From the map's own side, so that left is still left, and the first of these that shows the valley floor.
const ANGLES = [
  [20, 44],
  [20, 54],
  [8, 54],
  [20, 64],
  [8, 64],
  [8, 72],
];
let usual = ANGLES[0];
// The floor is this share of the ground, and this much of it may be hidden from an eye that is so many degrees lower.
const [LOWEST, HIDDEN, CLEARANCE] = [0.1, 0.04, 4];
// The height of the box, whose floor has an area of 1.
const TALL = 0.62;
// How much more the picture may be stretched one way than the other, to fill its panel.
const MOST_STRETCH = 1.75;
const DEGREES_A_PIXEL = 0.4;
// Straight above, "up" has no direction.
const STEEPEST = 89;
/** @type {Record<string, number[]>} */
const KEYS = {
  ArrowLeft: [-12, 0, 1],
  ArrowRight: [12, 0, 1],
  ArrowUp: [0, 6, 1],
  ArrowDown: [0, -6, 1],
  "+": [0, 0, 1.25],
  "-": [0, 0, 0.8],
};

/** @param {number} above */
const tilted = (above) => Math.max(-STEEPEST, Math.min(above, STEEPEST));

/** @param {number} shape the floor's width over its depth */
const sidesOf = (shape) => [Math.sqrt(shape), 1 / Math.sqrt(shape), TALL];

/** Choose the angle for a view that has none. It goes by the surface alone, so it holds still as the paths move. @param {Mesh} mesh @param {number} shape */
export function chooseAngle({ points, heightAt }, shape) {
  const ground = points.filter(([, , z], node) => node % 5 === 0 && z >= 0).sort((a, b) => a[2] - b[2]);
  const floor = ground.slice(0, LOWEST * ground.length);
  const shows = (/** @type {number[]} */ [around, above]) => {
    const [turn, tilt] = [around, above - CLEARANCE].map((degrees) => (degrees * Math.PI) / 180);
    const eye = [Math.sin(turn), -Math.cos(turn), Math.tan(tilt)].map((each, i) => each / sidesOf(shape)[i] / 50);
    const hidden = floor.filter(([x, y, z]) => {
      while ((x += eye[0]) < 1 && (y += eye[1]) > 0 && (z += eye[2]) < 1) if (heightAt(x, y) > z) return true;
      return false;
    });
    return hidden.length <= HIDDEN * floor.length;
  };
  usual = ANGLES.find(shows) ?? ANGLES[ANGLES.length - 1];
}

/**
 * A parallel projection of the unit cube, which holds the surface, so that upright lines stay upright.
 * @param {number} shape the floor's width over its depth
 * @param {number[][]} shown the points that have to fit @param {Box} box
 */
export function projection(shape, shown, box) {
  const [around, above, zoom = 1] = state.scene.view.camera ?? usual;
  const [turn, tilt] = [around, tilted(above)].map((degrees) => (degrees * Math.PI) / 180);
  const [sin, cos, rise, level] = [Math.sin(turn), Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
  const sides = sidesOf(shape);
  const [right, down, away] = [
    [cos, sin, 0],
    [sin * rise, -cos * rise, -level],
    [-sin * level, cos * level, -rise],
  ].map((axis) => axis.map((each, i) => each * sides[i]));
  const dot = (/** @type {number[]} */ a, /** @type {number[]} */ b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const [xs, ys] = [right, down].map((axis) => shown.map((point) => dot(axis, point)));
  const [x0, x1, y0, y1] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const [wide, tall] = [(box.right - box.left) / (x1 - x0), (box.bottom - box.top) / (y1 - y0)];
  const [across, up] = [zoom * Math.min(wide, MOST_STRETCH * tall), zoom * Math.min(tall, MOST_STRETCH * wide)];
  const [x, y] = [(box.left + box.right - across * (x0 + x1)) / 2, (box.top + box.bottom - up * (y0 + y1)) / 2];
  return {
    /** To pixels, and the distance from the eye. @param {number[]} point */
    project: (point) => [x + across * dot(right, point), y + up * dot(down, point), dot(away, point)],
    /** The direction, in the cube, of the line of sight. */
    sight: away.map((each, i) => each / sides[i] ** 2),
    /** The way to the light, which is over the viewer's left shoulder. */
    light: [-0.55 * cos + 0.3 * sin, -0.55 * sin - 0.3 * cos, 0.78],
    sides,
  };
}

/** @param {number[]} change in degrees around and above, and as a factor of the zoom */
function turn([sideways, upwards, factor]) {
  const [around, above, zoom = 1] = state.scene.view.camera ?? usual;
  const camera = [(around + sideways) % 360, tilted(above + upwards), Math.max(0.1, Math.min(zoom * factor, 10))];
  const [x, y, z] = camera.map((each) => Number(each.toFixed(2)));
  look({ camera: z === 1 ? [x, y] : [x, y, z] });
}

/** Let the mouse, a finger and the keys turn the surface. @param {HTMLElement} element @returns the button that resets it */
export function turnable(element) {
  /** @type {PointerEvent | null} */
  let last = null;
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    element.setPointerCapture(event.pointerId);
    last = event;
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== last?.pointerId) return;
    turn([DEGREES_A_PIXEL * (last.clientX - event.clientX), DEGREES_A_PIXEL * (event.clientY - last.clientY), 1]);
    last = event;
  });
  element.addEventListener("lostpointercapture", () => (last = null));
  element.addEventListener("wheel", (event) => {
    // In a slide the wheel belongs to the host page.
    if (state.scene.view.embed) return;
    event.preventDefault();
    turn([0, 0, 1.1 ** -Math.max(-1, Math.min(event.deltaY / 30, 1))]);
  });
  element.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    turn(KEYS[event.key]);
  });
  return iconButton("reset", t("Reset the angle"), () => look({ camera: null }));
}
