// The data points as handles that take the pointer and the keys, and the buttons that add and delete them.

import { notify } from "../controls/notices.js";
import { h, iconButton } from "../dom.js";
import { apply } from "../draw/geometry.js";
import { changeDetector } from "../memo.js";
import { pointEdits } from "../state/point-edits.js";
import { emit } from "../state/store.js";
import { rounded, show, t } from "../text.js";

/** @import { Cloud } from "../protocol" */
/** @import { Plot } from "../draw/plot.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const NEIGHBOURS = { PageUp: -1, PageDown: 1 };
// A coordinate keeps its exact value until the hand has moved this many pixels along it.
const STICKY = 4;

/** @param {Plot} plot @param {AbortSignal} signal */
export function dataPoints(plot, signal) {
  /** @type {Cloud | null} */
  let cloud = null;
  /** The cloud's points, with the edits that are still on their way. @type {number[][]} */
  let places = [];
  let chosen = -1;
  /** @type {{from: number[], x: number, y: number} | null} */
  let grip = null;
  const layer = h("div", { class: "data-points" });
  const handles = () => /** @type {HTMLElement[]} */ ([...layer.children]);
  const changed = changeDetector();
  const edits = pointEdits((refusal) => {
    notify(refusal);
    update(cloud?.points ?? []);
  }, signal);

  /** @param {number[][]} points */
  function update(points) {
    places = points;
    emit("picture");
  }

  /** @param {number} row */
  function choose(row) {
    chosen = row;
    place();
    handles()[row]?.focus({ preventScroll: true });
  }

  /** The place that lies some pixels from another, inside the window. @param {number[]} from @param {number[]} pixels */
  function shifted(from, pixels) {
    const [across, , , up] = plot.map;
    return [across, up].map((scale, axis) => {
      const value = Math.max(
        plot.window[2 * axis],
        Math.min(from[axis] + pixels[axis] / scale, plot.window[2 * axis + 1]),
      );
      return rounded(value, 2 / Math.abs(scale));
    });
  }

  /** @param {number[]} from @param {number[]} pixels */
  function move(from, pixels) {
    const place = shifted(from, pixels).map((value, axis) => (Math.abs(pixels[axis]) < STICKY ? from[axis] : value));
    if (!places[chosen] || place.every((value, axis) => value === places[chosen][axis])) return;
    edits.send({ row: chosen, place });
    update(places.with(chosen, place));
  }

  /** @param {number[]} near */
  function add(near) {
    if (!cloud?.editable) return;
    const place = shifted(near, [0, 0]);
    edits.send({ place });
    update([...places, place]);
    choose(places.length - 1);
  }

  function remove() {
    if (!places[chosen]) return;
    edits.send({ row: chosen });
    update(places.toSpliced(chosen, 1));
    choose(Math.min(chosen, places.length - 1));
  }

  layer.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    // Handles overlap where points are close, and the one on top need not be the nearest.
    const [x, y] = apply(plot.map, .../** @type {[number, number]} */ (plot.locate(event)));
    const distances = places.map(([u, v]) => apply(plot.map, u, v)).map(([u, v]) => Math.hypot(u - x, v - y));
    event.preventDefault();
    choose(distances.indexOf(Math.min(...distances)));
    grip = { from: places[chosen], x: event.clientX, y: event.clientY };
    handles()[chosen].setPointerCapture(event.pointerId);
  });
  layer.addEventListener("pointermove", (event) => {
    if (grip) move(grip.from, [event.clientX - grip.x, event.clientY - grip.y]);
  });
  layer.addEventListener("lostpointercapture", () => (grip = null));
  layer.addEventListener("focusin", (event) => choose(handles().indexOf(/** @type {HTMLElement} */ (event.target))));
  // The page takes the focus from a clicked button, but a point must keep it for the keys.
  layer.addEventListener("click", (event) => event.stopPropagation());
  layer.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (key in ARROWS)
      move(
        places[chosen],
        ARROWS[key].map((way) => way * (shiftKey ? 40 : 8)),
      );
    else if (key in NEIGHBOURS) choose((chosen + NEIGHBOURS[key] + places.length) % places.length);
    else if (key === "Delete" || key === "Backspace") remove();
    else return;
    event.preventDefault();
  });
  plot.element.addEventListener("dblclick", (event) => {
    if (!layer.contains(/** @type {Node} */ (event.target))) add(plot.locate(event));
  });
  plot.element.append(layer);

  const middle = () => [0, 2].map((edge) => (plot.window[edge] + plot.window[edge + 1]) / 2);
  const adder = iconButton("plus", t("Add a point"), () => add(middle()));
  const remover = iconButton("minus", t("Delete the chosen point"), remove);

  /** Put a handle on each point that can be edited. */
  function place() {
    const editable = cloud?.editable ? places : [];
    adder.hidden = remover.hidden = !cloud?.editable;
    remover.disabled = !places[chosen] || places.length < 2;
    if (!changed(places, chosen, ...plot.map)) return;
    for (const spare of handles().slice(editable.length)) spare.remove();
    while (layer.childElementCount < editable.length) layer.append(h("button", { type: "button" }));
    const label = (/** @type {number} */ row) =>
      t("Point {number} at {x}, {y}. Arrow keys move it, Delete removes it, Page Down goes to the next.", {
        number: row + 1,
        x: show(places[row][0]),
        y: show(places[row][1]),
      });
    handles().forEach((handle, row) => {
      const [x, y] = apply(plot.map, places[row][0], places[row][1]);
      handle.style.translate = `${x}px ${y}px`;
      handle.tabIndex = row === Math.max(chosen, 0) ? 0 : -1;
      handle.classList.toggle("chosen", row === chosen);
      handle.setAttribute("aria-label", label(row));
    });
  }

  return {
    tools: [adder, remover],
    place,
    places: () => places,
    made: edits.made,
    /** @param {Cloud} next @param {boolean} current whether it is of the table as it now is */
    take(next, current) {
      cloud = next;
      if (current && !edits.pending()) places = next.points;
      if (chosen >= places.length) chosen = -1;
    },
    release: () => (chosen = -1),
  };
}
