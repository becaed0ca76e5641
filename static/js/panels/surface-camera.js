// The surface's angle, which is part of the scene, and the projection that follows from it.

import { iconButton } from "../dom.js";
import { look, state } from "../state/store.js";
import { t } from "../text.js";

/** @import { Box } from "../draw/geometry.js" */
/** @typedef {ReturnType<typeof projection>} Projection */

// From well above and from the map's own side, so that the valley floor is in view and left is still left.
const USUAL = [20, 44];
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

/**
 * A parallel projection of the unit cube, which holds the surface, so that upright lines stay upright.
 * @param {number} shape the floor's width over its depth
 * @param {number[][]} shown the points that have to fit @param {Box} box
 */
export function projection(shape, shown, box) {
  const [around, above, zoom = 1] = state.scene.view.camera ?? USUAL;
  const [turn, tilt] = [around, tilted(above)].map((degrees) => (degrees * Math.PI) / 180);
  const [sin, cos, rise, level] = [Math.sin(turn), Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
  const sides = [Math.sqrt(shape), 1 / Math.sqrt(shape), TALL];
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
  const [around, above, zoom = 1] = state.scene.view.camera ?? USUAL;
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
