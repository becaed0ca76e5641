// The map's layers that depend on the function alone: the downhill field and the stationary points.

import { apply } from "../../draw/geometry.js";
import { palette } from "../../draw/palette.js";
import { LatestRequest } from "../../state/latest-request.js";
import { planeKey } from "../../state/projection.js";
import { emit, state } from "../../state/store.js";
import { t } from "../../text.js";

/** @import { Landmark, Landmarks } from "../../protocol" */
/** @import { Figure } from "../../draw/painter.js" */
/** @import { Marker } from "../../draw/palette.js" */
/** @import { Plot } from "../../draw/plot.js" */

/** @type {Record<Landmark["kind"], Marker>} */
const MARKERS = { minimum: "wedge", maximum: "triangle", saddle: "cross", flat: "square" };
const MOST_LABELLED = 12;

/** @param {Plot} plot @param {AbortSignal} signal */
export function landmarks(plot, signal) {
  /** @type {Landmarks | null} */
  let found = null;
  const request = new LatestRequest(
    "landmarks",
    (reply) => {
      if (reply.type !== "landmarks") return;
      found = reply;
      emit("picture");
    },
    signal,
  );
  const shows = (/** @type {"field" | "stationary"} */ layer) => state.scene.view.layers.includes(layer);

  function ask() {
    const { scene, setup } = state;
    if (!shows("field") && !shows("stationary")) return;
    const causes = [scene.problem, planeKey(), plot.window, shows("field"), shows("stationary")];
    request.want(causes, { scene, cut: setup.cut, window: plot.window });
  }

  /** All arrows are one figure, in pixels: hundreds of separate ones would cost a frame. @returns {Figure[]} */
  function field() {
    if (!found || !shows("field")) return [];
    const { map, box } = plot;
    const half = Math.min(box.right - box.left, box.bottom - box.top) / 70;
    const xy = found.field.flatMap((row) => {
      const [x, y, u, v] = row.map((value) => value ?? NaN);
      const [atX, atY] = apply(map, x, y);
      const length = Math.hypot(u * map[0], v * map[3]) / half;
      const [dx, dy] = [(u * map[0]) / length, (v * map[3]) / length];
      const wing = (/** @type {number} */ side) => [atX + 0.35 * dx + side * dy, atY + 0.35 * dy - side * dx];
      return [
        atX - dx,
        atY - dy,
        atX + dx,
        atY + dy,
        ...wing(0.35),
        NaN,
        NaN,
        atX + dx,
        atY + dy,
        ...wing(-0.35),
        NaN,
        NaN,
      ];
    });
    return [{ xy, map: [1, 0, 0, 1, 0, 0], colour: palette().muted, width: 1, alpha: 0.7 }];
  }

  /** @returns {Figure[]} */
  function points() {
    const all = found && shows("stationary") ? found.stationary : [];
    const names = { minimum: t("minimum"), maximum: t("maximum"), saddle: t("saddle"), flat: t("flat") };
    return all.map(({ kind, place }, index) => {
      const named = all.length <= MOST_LABELLED || all.findIndex((other) => other.kind === kind) === index;
      const hollow = kind === "maximum" || kind === "flat";
      return {
        xy: place,
        colour: palette().ink,
        marker: MARKERS[kind],
        size: 4.5,
        halo: true,
        hollow,
        label: named ? names[kind] : "",
      };
    });
  }

  return { ask, field, points };
}
