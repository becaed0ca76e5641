// The map's layer for constraints: what is infeasible, the edges, and the KKT conditions as arrows.

import { constraintTexts } from "../../controls/problem/constraints.js";
import { apply, flat, grown, inside } from "../../draw/geometry.js";
import { palette } from "../../draw/palette.js";
import { memo } from "../../memo.js";
import { LatestRequest } from "../../state/latest-request.js";
import { planeKey } from "../../state/projection.js";
import { emit, state } from "../../state/store.js";
import { t } from "../../text.js";
import { edgeHandles } from "./edge-handles.js";
import { currentDetail } from "../panel.js";

/** @import { Edge, Feasible, GradientShape, KKTView } from "../../protocol" */
/** @import { Figure } from "../../draw/painter.js" */
/** @import { Plot } from "../../draw/plot.js" */

export const VEIL = 0.62;
// The length of −∇f as a share of the map's shorter side, and how much of that it may give up to stay in sight.
const [ARROW_SHARE, LEAST_SHARE] = [0.32, 0.5];

/** How an edge looks, on the map and on the surface. @param {Edge} edge @param {number} link @returns {Omit<Figure, "xy">} */
export function edgeStyle({ label, equality }, link) {
  const active = !state.scene.view.intro && currentDetail()?.kkt?.active.includes(link);
  return {
    label,
    short: label.split(":")[0],
    colour: active ? palette().edge : palette().muted,
    width: active ? 3.2 : equality ? 2.4 : 1.5,
  };
}

/** @returns {Record<GradientShape["part"], Omit<Figure, "xy">>} */
function partStyles() {
  const { edge, ink, alarm, allowed } = palette();
  return {
    cone: { colour: edge, fill: 0.2 },
    normal: { colour: edge, width: 1.3, head: 9, atTip: true },
    side: { colour: ink, width: 1.2, dash: [5, 4] },
    // They lie under −∇f, which a single one matches to the pixel.
    push: { colour: edge, width: 5, head: 19, bold: true },
    pull: { colour: alarm, width: 5, head: 19, bold: true, atTip: true, vital: true },
    downhill: { colour: ink, width: 2.4, head: 13, bold: true, atTip: true },
    residual: { colour: alarm, width: 2, head: 10, dash: [3, 5] },
    descent: { colour: allowed, width: 5.5, head: 20, bold: true, halo: true, vital: true },
  };
}

/** Gradients are scaled inversely to the axes, so that they cross contours and edges at right angles on any map. @param {KKTView} kkt @param {Plot} plot @returns {Figure[]} */
function kktFigures({ place, shapes }, { map, box }) {
  const [atX, atY] = flat(place);
  const [x, y] = apply(map, atX, atY);
  const tipOf = (/** @type {GradientShape} */ { points }) => flat(points.slice(-1));
  const downhill = shapes.find(({ part }) => part === "downhill");
  if (!downhill || !inside(box, x, y)) return [];
  const [u, v] = tipOf(downhill);
  const wanted =
    (ARROW_SHARE * Math.min(box.right - box.left, box.bottom - box.top)) / Math.hypot(u / map[0], v / map[3]);
  const mapAt = (/** @type {number} */ share) => [(share * wanted) / map[0], 0, 0, (share * wanted) / map[3], x, y];
  const [tips, room] = [shapes.map(tipOf), grown(box, -palette().textSize)];
  const fits = (/** @type {number} */ share) =>
    tips.map(([u, v]) => apply(mapAt(share), u, v)).every(([u, v]) => inside(room, u, v));
  let share = 1;
  while (share > LEAST_SHARE && !fits(share)) share -= 0.02;
  const styles = partStyles();
  return shapes.flatMap(({ part, points, label }) => {
    const figure = { xy: flat(points), map: mapAt(share), ...styles[part] };
    if (part !== "cone") return { ...figure, label, short: label.split(" =")[0] };
    const middle = flat([points[points.length >> 1]]);
    const xy = [0.75, 0.85, 0.6, 1.1, 1.25].flatMap((out) => [out * middle[0], out * middle[1]]);
    return [figure, { ...figure, xy, fill: 0, label, minor: true }];
  });
}

/** @param {Plot} plot @param {AbortSignal} signal */
export function feasibleLayer(plot, signal) {
  /** @type {Feasible | null} */
  let found = null;
  const handles = edgeHandles(plot);
  const request = new LatestRequest(
    "feasible",
    (reply) => {
      if (reply.type !== "feasible") return;
      found = reply;
      // In a drag the paths are about to come, and both are drawn in one go.
      emit(state.busy ? "rows" : "picture");
    },
    signal,
  );
  const flattened = memo((/** @type {Feasible} */ { region, central_path }) => ({
    outside: flat(region.outside),
    edges: region.edges.map(({ points, beyond }) => [flat(points), flat(beyond)]),
    path: flat(central_path),
  }));

  function ask() {
    const { scene, setup } = state;
    if (setup.constraints.length === 0 && constraintTexts().length === 0)
      return void (request.forget(), (found = null));
    const central = scene.view.layers.includes("central") && (scene.start ?? true);
    request.want([scene.problem, planeKey(), plot.window, central], { scene, cut: setup.cut, window: plot.window });
  }

  /** What lies under the paths. @returns {Figure[]} */
  function region() {
    if (!found) return handles.sketch();
    const { outside, edges, path } = flattened(found);
    const { infeasible, muted, model } = palette();
    const central = state.scene.view.layers.includes("central");
    return [
      { xy: outside, colour: infeasible, fill: VEIL, rings: true },
      ...found.region.edges.flatMap((edge, link) => {
        const [own, beyond] = edges[link];
        const faint = { xy: beyond, colour: muted, width: 1, alpha: 0.55, dash: [4, 4] };
        // An edge that bounds nothing is named where it runs.
        return own.length
          ? [faint, { xy: own, ...edgeStyle(edge, link), apart: true }]
          : { ...faint, label: edge.label };
      }),
      ...(central ? [{ xy: path, colour: model, width: 2, dash: [7, 5], label: t("central path") }] : []),
      ...handles.sketch(),
    ];
  }

  /** On a run's last row there is no step to draw, so there is room for the arrows. @returns {Figure[]} */
  function arrows() {
    const { layers, intro } = state.scene.view;
    const kkt = intro ? null : currentDetail()?.kkt;
    return kkt && (layers.includes("kkt") || (kkt.last && layers.includes("marks"))) ? kktFigures(kkt, plot) : [];
  }

  return { ask, region, arrows, element: handles.element, tool: handles.tool, place: () => handles.place(found) };
}
