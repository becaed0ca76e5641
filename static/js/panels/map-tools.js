// The map's buttons: zoom, fit, and which layers it draws.

import { h, icon, iconButton } from "../dom.js";
import { onPlane } from "../draw/paths.js";
import { currentRow } from "../state/playback.js";
import { open } from "../state/scenes.js";
import { focus, look, state } from "../state/store.js";
import { rounded, t } from "../text.js";

/** @import { View } from "../protocol" */
/** @import { Window } from "../draw/geometry.js" */
/** @import { Plot } from "../draw/plot.js" */

/** A window with no more digits than a screen can show. @param {Window} window */
export function tidy(window) {
  return window.map((edge, i) => rounded(edge, (window[i | 1] - window[i & 2]) / 2000));
}

/** @param {Window} window @param {number} factor @param {number[]} [centre] */
function zoom([left, right, bottom, top], factor, [x, y] = [(left + right) / 2, (bottom + top) / 2]) {
  const [across, up] = [(factor * (right - left)) / 2, (factor * (top - bottom)) / 2];
  // Beyond these, neighbouring pixels are the same number or no number at all.
  const usable = across > 1e-12 * Math.abs(x) && up > 1e-12 * Math.abs(y) && across > 1e-100 && across < 1e100;
  if (usable) look({ window: tidy([x - across, x + across, y - up, y + up]) });
}

/** Zoom to the step that the player stands on. @param {Window} window */
function zoomToStep(window) {
  const run = state.runs[focus()];
  if (!run) return;
  const row = Math.min(currentRow(), run.values.length - 1);
  const places = [row - 1, row, row + 1].flatMap((i) =>
    run.points[i] ? [[...onPlane(run.points[i]), run.values[i]]] : [],
  );
  for (const shape of state.detail?.marks ?? []) {
    if (shape.form === "arrow" || shape.form === "trail")
      places.push(...shape.points.map((point) => point.map(Number)));
  }
  const [xs, ys] = [0, 1].map((axis) => places.map((place) => place[axis]));
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const factor = 1.7 * Math.max((right - left) / (window[1] - window[0]), (top - bottom) / (window[3] - window[2]));
  zoom(window, factor || 1, [(left + right) / 2, (bottom + top) / 2]);
}

/** Python chooses the window of a scene that has none. @param {Partial<View>} [view] */
export function reframe(view = {}) {
  open({ scene: { ...state.scene, view: { ...state.scene.view, ...view, window: null } } });
}

/** @param {Plot} plot */
export function mapTools(plot) {
  /** @type {[View["layers"][number], string][]} */
  const layers = [
    ["marks", t("The step's directions")],
    ["model", t("Quadratic model")],
    ["eigenvectors", t("Eigenvectors and condition number")],
    ["field", t("Downhill field")],
    ["stationary", t("Stationary points")],
  ];
  const boxes = layers.map(([layer]) => {
    const onchange = () => look({ layers: layers.map(([each]) => each).filter((_, i) => boxes[i].checked) });
    return h("input", { type: "checkbox", value: layer, onchange });
  });
  const summary = h("summary", { class: "tool", title: t("Layers") }, icon("layers"), h("span", {}, t("Layers")));
  const menu = h(
    "details",
    { class: "menu" },
    summary,
    h("div", {}, ...layers.map(([, name], i) => h("label", {}, boxes[i], name))),
  );
  const elements = [
    menu,
    iconButton("focus", t("Zoom to this step"), () => zoomToStep(plot.window)),
    iconButton("fit", t("Fit the paths"), () => reframe()),
    iconButton("minus", t("Zoom out"), () => zoom(plot.window, 1.6)),
    iconButton("plus", t("Zoom in"), () => zoom(plot.window, 1 / 1.6)),
  ];
  const refresh = () => layers.forEach(([layer], i) => (boxes[i].checked = state.scene.view.layers.includes(layer)));
  return { elements, refresh };
}
