// The surface's angle. It is part of the scene, so the page turns it and Plotly only follows.

import { iconButton } from "../dom.js";
import { look, state } from "../state/store.js";
import { t } from "../text.js";

// From well above and from the map's own side, so that the valley floor is in view and left is still left.
const USUAL = [20, 44];
const [DISTANCE, CENTRE] = [2.06, { x: 0, y: 0, z: -0.12 }];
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

/** Plotly's camera for the scene's. */
export function plotlyCamera() {
  const [around, above, zoom = 1] = state.scene.view.camera ?? USUAL;
  const [turn, tilt] = [around, tilted(above)].map((degrees) => (degrees * Math.PI) / 180);
  const [level, z] = [Math.cos(tilt), Math.sin(tilt)].map((share) => (share * DISTANCE) / zoom);
  const eye = { x: level * Math.sin(turn), y: -level * Math.cos(turn), z: z + CENTRE.z };
  return { eye, center: CENTRE, up: { x: 0, y: 0, z: 1 } };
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
