// The landscape in three dimensions. Plotly draws the surface, which is slow to change; the paths and the
// model's bowl go on a canvas through the same camera, so they follow the hand and never hide in a valley.

import { h, setText } from "../dom.js";
import { flat } from "../draw/geometry.js";
import { paint } from "../draw/painter.js";
import { palette } from "../draw/palette.js";
import { layout, onPlane, pathFigures } from "../draw/paths.js";
import { CONFIG, cameraOf, plotlyReady } from "../draw/plotly.js";
import { Sheet } from "../draw/sheet.js";
import { changeDetector, memo } from "../memo.js";
import { LatestRequest } from "../state/latest-request.js";
import { emit, state } from "../state/store.js";
import { t } from "../text.js";
import { mapWindow } from "./map.js";
import { currentDetail } from "./panel.js";
import { plotlyCamera, turnable } from "./surface-camera.js";
import { surfaceFigure } from "./surface-figure.js";

/** @import { Surface } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { Graph } from "../draw/plotly.js" */
/** @import { PanelKind } from "./panel.js" */

// How far a path is followed past the box, as a share of its size.
const OVERHANG = 0.15;

/**
 * The end of a step, or where it leaves the box, or NaN for one that is wholly outside. Beyond the box,
 * perspective would make a fall look like a climb.
 * @param {number[]} from @param {number[]} to @param {number[][]} bounds
 */
function withinBox(from, to, bounds) {
  const roomy = bounds.map(([low, high]) => [low - OVERHANG * (high - low), high + OVERHANG * (high - low)]);
  const holds = (/** @type {number[]} */ point) => roomy.every(([low, high], i) => point[i] >= low && point[i] <= high);
  if (holds(to)) return to;
  const shares = roomy.map(([low, high], i) => (Math.max(low, Math.min(to[i], high)) - from[i]) / (to[i] - from[i]));
  const share = holds(from) ? Math.min(...shares.filter((each) => !Number.isNaN(each))) : NaN;
  return from.map((start, i) => start + share * (to[i] - start));
}

/** Rings and spokes. @param {number[][][]} rings in pixels @returns {Figure[]} */
function bowlFigures(rings) {
  const colour = palette().model;
  const spokes = (rings[0] ?? []).flatMap((_, i) => (i % 2 ? [] : [...rings.map((ring) => ring[i]), [NaN, NaN]]));
  return [
    ...rings.slice(1).map((ring, i) => ({
      xy: flat(ring),
      colour,
      width: 1,
      alpha: 0.55,
      fill: 0.05,
      ...(i === rings.length - 2 && { width: 2, alpha: 1, label: t("model") }),
    })),
    { xy: flat(spokes), colour, width: 0.8, alpha: 0.45 },
  ];
}

/** @type {PanelKind} */
export const surface = {
  tab: () => t("Surface"),
  title: () => t("The surface and the model's bowl"),
  applies: () => state.setup.dimension > 1,
  needsPlane: true,
  create(signal) {
    const graph = /** @type {Graph} */ (h("div", { class: "graph" }));
    const sheet = new Sheet();
    const message = h("p", { class: "plot-message", hidden: true });
    const description = t("The function as a surface, with the paths on it. The arrow keys turn it.");
    const element = h(
      "div",
      { class: "plot", tabindex: 0, role: "img", "aria-label": description },
      graph,
      sheet.element,
      message,
    );
    /** @type {{plotly: any, heights: Surface | null, width: number, height: number}} */
    const now = { plotly: null, heights: null, width: 0, height: 0 };
    const request = new LatestRequest(
      "surface",
      (reply) => reply.type === "surface" && take({ heights: reply }),
      signal,
    );
    const observer = new ResizeObserver(([{ contentRect }]) =>
      take({ width: contentRect.width, height: contentRect.height }),
    );
    const [changed, turned] = [changeDetector(), changeDetector()];
    observer.observe(element);
    plotlyReady.then((plotly) => take({ plotly }));
    signal.addEventListener("abort", () => {
      observer.disconnect();
      now.plotly?.purge(graph);
    });

    /** @param {Partial<typeof now>} news */
    function take(news) {
      Object.assign(now, news);
      emit("picture");
    }

    function ask() {
      const { scene, setup } = state;
      const { window } = mapWindow();
      if (!state.busy || !now.heights)
        request.want([scene.problem, scene.seed, setup.cut, window], { scene, cut: setup.cut, window });
    }

    const placed = memo((/** @type {string} */ _camera, /** @type {Surface} */ { window, floor, ceiling }) => {
      const project = cameraOf(graph) ?? (() => [NaN, NaN]);
      const bounds = [window.slice(0, 2), window.slice(2), [floor, ceiling]];
      const place = layout((run, row) => {
        const [from, to] = [Math.max(0, row - 1), row].map((i) => [...onPlane(run.points[i]), run.values[i]]);
        const [x, y, z] = withinBox(from, to, bounds);
        return project(x, y, z);
      });
      return { project, place };
    });

    function overlay() {
      const { heights, width, height } = now;
      const pen = sheet.blank(width, height);
      const camera = cameraOf(graph);
      if (!heights || !camera) return;
      const { project, place } = placed(JSON.stringify([camera(0, 0, 0), camera(1, 1, 1)]), heights);
      const rings = (currentDetail()?.bowl ?? []).map((ring) =>
        ring.map(([x, y, z]) => project(x ?? NaN, y ?? NaN, z ?? NaN)),
      );
      const { lines, heads } = pathFigures(place);
      paint(pen, [...bowlFigures(rings), ...lines, ...heads], [1, 0, 0, 1, 0, 0], {
        left: 0,
        top: 0,
        right: width,
        bottom: height,
      });
    }

    function draw() {
      const { plotly, heights, width, height } = now;
      const single = state.setup.dimension === 1;
      message.hidden = !single;
      graph.hidden = single;
      setText(message, t("A function of one variable has no surface."));
      if (single) return void sheet.blank(width, height);
      if (plotly && heights && width > 50 && height > 50) {
        const moved = turned(state.scene.view.camera);
        if (changed(heights, width, height, palette()))
          plotly.react(graph, { ...surfaceFigure(heights, width, height), config: CONFIG }).then(follow);
        else if (moved) plotly.relayout(graph, { "scene.camera": plotlyCamera() }).then(follow);
      }
      overlay();
    }

    // The camera eases towards where it was sent, so the canvas follows it for a while, and then for a few frames more,
    // since on a slow machine Plotly may not have drawn once in that while.
    let [followUntil, framesLeft] = [0, 0];
    function follow() {
      if (framesLeft === 0) requestAnimationFrame(tick);
      [followUntil, framesLeft] = [performance.now() + 500, 3];
    }

    function tick() {
      if (signal.aborted) return;
      overlay();
      if (performance.now() > followUntil) framesLeft--;
      if (framesLeft > 0) requestAnimationFrame(tick);
    }

    return { body: [element], tools: [turnable(element)], ask, draw };
  },
};
