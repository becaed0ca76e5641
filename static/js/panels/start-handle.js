// The start, as a handle on the map that takes the pointer and the arrow keys.

import { h } from "../dom.js";
import { apply, grown, inside } from "../draw/geometry.js";
import { onPlane } from "../draw/paths.js";
import { edit, state } from "../state/store.js";
import { rounded, show, t } from "../text.js";

/** @import { Plot } from "../draw/plot.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** The start as numbers, also where the scene leaves it to the problem. */
export function startPoint() {
  return state.setup.variables.length ? (state.scene.start ?? state.setup.start) : state.setup.start;
}

/** Move the start to a place on the map's plane. @param {number[]} place @param {Plot} plot */
export function moveStart(place, plot) {
  const [start, { cut }] = [startPoint(), state.setup];
  const [across, , , up] = plot.map;
  const pixel = [1 / across, -1 / up];
  const from = onPlane(start);
  const basis = cut?.basis ?? [
    [1, 0],
    [0, 1],
  ];
  const moved = start.map((x, i) => {
    const precision = Math.hypot(...basis.map((axis, k) => axis[i] * pixel[k]));
    const shift = from.reduce((sum, was, k) => sum + basis[k][i] * (place[k] - was), 0);
    return precision ? rounded(x + shift, precision) : x;
  });
  if (moved.some((x, i) => x !== start[i])) edit({ start: moved });
}

/** @param {Plot} plot */
export function startHandle(plot) {
  const element = h("button", { type: "button", class: "start", "data-testid": "start" }, h("span", {}, t("drag me")));
  /** From the pointer to the handle's middle, so that it does not jump when it is picked up. @type {number[] | null} */
  let grip = null;

  function where() {
    const [x, y = state.runs[0]?.values[0]] = onPlane(startPoint());
    return [x, Number.isFinite(y) ? y : (plot.window[2] + plot.window[3]) / 2];
  }

  /** @param {number[]} place */
  function held([x, y]) {
    const [left, right, bottom, top] = plot.window;
    return [Math.max(left, Math.min(x, right)), Math.max(bottom, Math.min(y, top))];
  }

  element.addEventListener("pointerdown", (event) => {
    const [pointer, middle] = [plot.locate(event), held(where())];
    grip = middle.map((x, i) => x - pointer[i]);
    element.setPointerCapture(event.pointerId);
    element.classList.add("used");
  });
  element.addEventListener("pointermove", (event) => {
    const offset = grip;
    if (!offset) return;
    moveStart(held(plot.locate(event).map((x, i) => x + offset[i])), plot);
    place();
  });
  element.addEventListener("lostpointercapture", () => (grip = null));
  element.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    element.classList.add("used");
    const [across, , , up] = plot.map;
    const pixels = event.shiftKey ? 40 : 8;
    const [x, y] = where();
    moveStart([x + (pixels * direction[0]) / across, y - (pixels * direction[1]) / up], plot);
  });

  /** Put the handle where the start is, and return the area that it covers. */
  function place() {
    // A point in many dimensions cannot be set by two numbers.
    if (element.toggleAttribute("hidden", !plot.visible || state.setup.variables.length === 0)) return [];
    const [[trueX, trueY], [heldX, heldY]] = [where(), held(where())];
    const [x, y] = apply(plot.map, heldX, heldY);
    element.style.transform = `translate(${x}px, ${y}px)`;
    element.classList.toggle("outside", trueX !== heldX || trueY !== heldY);
    element.classList.toggle("high", !inside(plot.box, x, y - 45));
    const point = startPoint()
      .map((value) => show(value))
      .join(", ");
    if (!grip) element.setAttribute("aria-label", t("Start at {point}. Drag it, or use the arrow keys.", { point }));
    const hint = element.classList.contains("used") || state.scene.view.embed ? 0 : 36;
    const high = element.classList.contains("high");
    const around = {
      left: x - hint / 2,
      right: x + hint / 2,
      top: y - (high ? 0 : hint / 1.5),
      bottom: y + (high ? hint / 1.5 : 0),
    };
    return [grown(around, 12)];
  }

  return { element, place };
}
