// The map's buttons: zoom, fit, and which layers it draws.

import { h, icon, iconButton } from "../../dom.js";
import { isDrawable } from "../../draw/geometry.js";
import { placeOf } from "../../draw/paths.js";
import { currentRow } from "../../state/playback.js";
import { orNaN } from "../../state/runs.js";
import { open } from "../../state/scenes.js";
import { focus, look, state } from "../../state/store.js";
import { rounded, t } from "../../text.js";

/** @import { Run } from "../../state/runs.js" */
/** @import { View } from "../../protocol" */
/** @import { Window } from "../../draw/geometry.js" */
/** @import { Plot } from "../../draw/plot.js" */

/** A window with no more digits than a screen can show. @param {Window} window */
export function tidy(window) {
  return window.map((edge, i) => rounded(edge, (window[i | 1] - window[i & 2]) / 2000));
}

/** @param {Window} window @param {number} factor @param {number[]} [centre] */
function zoom([left, right, bottom, top], factor, [x, y] = [(left + right) / 2, (bottom + top) / 2]) {
  const [across, up] = [(factor * (right - left)) / 2, (factor * (top - bottom)) / 2];
  const window = [x - across, x + across, y - up, y + up];
  if (isDrawable(window)) look({ window: tidy(window) });
}

/** @param {Window} window @param {number[][]} places @param {number} room the window's size over theirs */
function zoomTo(window, places, room) {
  const finite = places.filter(([x, y]) => Number.isFinite(x + y));
  const [[left, right], [bottom, top]] = [0, 1].map((axis) =>
    finite.reduce(
      ([low, high], place) => [Math.min(low, place[axis]), Math.max(high, place[axis])],
      [Infinity, -Infinity],
    ),
  );
  const factor = room * Math.max((right - left) / (window[1] - window[0]), (top - bottom) / (window[3] - window[2]));
  zoom(window, factor || 1, [(left + right) / 2, (bottom + top) / 2]);
}

/** Some of a run's rows on the map. With one variable the second number is f. @param {Run} run @param {number} from @param {number} to */
function placesOf(run, from, to) {
  return run.points.slice(from, to).map((_, i) => [...placeOf(run, from + i), run.values[from + i]]);
}

/** @param {Window} window */
function zoomToStep(window) {
  const run = state.runs[focus()];
  if (!run) return;
  const row = Math.min(currentRow(), run.values.length - 1);
  const legs = (state.detail?.marks ?? []).filter(({ form }) => form === "arrow" || form === "trail");
  zoomTo(
    window,
    [
      ...placesOf(run, Math.max(0, row - 1), row + 2),
      ...legs.flatMap(({ points }) => points.map((point) => point.map(orNaN))),
    ],
    1.7,
  );
}

/** @param {Window} window */
function zoomToPaths(window) {
  const staying = state.runs.filter((run) => run.verdict?.kind !== "diverged" && run.values.length > 1);
  if (staying.length === 0) reframe();
  else
    zoomTo(
      window,
      staying.flatMap((run) => placesOf(run, 0, Infinity)),
      1.3,
    );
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
    ["auto", t("Quadratic model, if the method uses it")],
    ["model", t("Quadratic model, always")],
    ["magnifier", t("Magnify a small step")],
    ["values", t("Values of the contours")],
    ["eigenvectors", t("Eigenvectors and condition number")],
    ["field", t("Downhill field")],
    ["stationary", t("Stationary points")],
    ["kkt", t("KKT arrows, at every step")],
    ["central", t("Central path")],
  ];
  const boxes = layers.map(([layer]) => {
    const onchange = () => look({ layers: layers.map(([each]) => each).filter((_, i) => boxes[i].checked) });
    return h("input", { type: "checkbox", value: layer, onchange });
  });
  const conjugacy = h("input", { type: "checkbox", onchange: () => look({ conjugacy: conjugacy.checked }) });
  const summary = h("summary", { class: "tool", title: t("Layers") }, icon("layers"), h("span", {}, t("Layers")));
  const menu = h(
    "details",
    { class: "menu" },
    summary,
    h(
      "div",
      {},
      ...layers.map(([, name], i) => h("label", {}, boxes[i], name)),
      h("label", {}, conjugacy, t("Conjugacy, always")),
    ),
  );
  const elements = [
    menu,
    iconButton("focus", t("Zoom to this step"), () => zoomToStep(plot.window)),
    iconButton("fit", t("Fit the paths"), () => zoomToPaths(plot.window)),
    iconButton("minus", t("Zoom out"), () => zoom(plot.window, 1.6)),
    iconButton("plus", t("Zoom in"), () => zoom(plot.window, 1 / 1.6)),
  ];
  function refresh() {
    layers.forEach(([layer], i) => (boxes[i].checked = state.scene.view.layers.includes(layer)));
    for (const box of boxes.filter(({ value }) => value === "kkt" || value === "central"))
      box.parentElement?.toggleAttribute("hidden", state.setup.constraints.length === 0);
    conjugacy.checked = state.scene.view.conjugacy;
  }
  return { elements, refresh };
}
