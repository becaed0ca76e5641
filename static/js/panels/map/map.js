// The landscape from above, with the paths, the current step's marks and the local model.

import { h, setText } from "../../dom.js";
import { flat } from "../../draw/geometry.js";
import { hasBlanks } from "../../draw/landscape.js";
import { palette } from "../../draw/palette.js";
import { layout, pathFigures, placeOf } from "../../draw/paths.js";
import { Plot } from "../../draw/plot.js";
import { seedPaths } from "../../draw/seeds.js";
import { figuresOf } from "../../draw/shapes.js";
import { changeDetector, memo } from "../../memo.js";
import { LatestRequest } from "../../state/latest-request.js";
import { awaitsPlane, followsRuns, planeAxes, planeKey, sceneWindow } from "../../state/projection.js";
import { refresh } from "../../state/session.js";
import { emit, look, state, markBusy } from "../../state/store.js";
import { t } from "../../text.js";
import { feasibleLayer } from "./feasible.js";
import { landmarks } from "./landmarks.js";
import { followTyping } from "./follow.js";
import { kinkFigures } from "./kinks.js";
import { mapTools, tidy } from "./tools.js";
import { distanceDisc, offPlaneRemark, planeNote } from "./off-plane.js";
import { currentDetail, detailColour } from "../panel.js";
import { startHandles } from "./start-handle.js";

/** @import { Curve, Landscape } from "../../protocol" */
/** @import { Figure } from "../../draw/painter.js" */
/** @import { PanelKind } from "../panel.js" */

// Pixels between the grid's nodes, while the hand moves and at rest.
const [DRAFT, FINE] = [5, 2];

/** Where a run's rows lie on the map. With one variable they lie on the curve. */
export const mapLayout = memo((/** @type {unknown} */ _plane, /** @type {number} */ dimension) =>
  layout((run, row) => (dimension === 1 ? [run.points[row][0], run.values[row]] : placeOf(run, row))),
);

/** The scene's window, and whether it is drawn with equal axes. */
export function mapWindow() {
  const window = sceneWindow();
  const ratio = (window[1] - window[0]) / (window[3] - window[2]);
  return { window, equal: Math.max(ratio, 1 / ratio) <= (state.setup.equal_axes_limit ?? Infinity) };
}

/** The parts of a problem that f depends on. @param {object} problem */
const withoutConstraints = (problem) => Object.values({ ...problem, constraints: null });

/** @param {Figure} figure @returns {Figure} */
const unnamed = (figure) => ({ ...figure, label: "" });

/** @param {Landscape} landscape @returns {Figure[]} */
function contourValues({ values }) {
  return values.map(({ points, label }) => ({ xy: flat(points), colour: palette().muted, label, minor: true }));
}

/** @type {PanelKind} */
export const map = {
  tab: () => t("Map"),
  title: () => t("Landscape and paths"),
  create(signal) {
    /** @type {Landscape | Curve | null} */
    let landscape = null;
    /** @type {number[]} */
    let levels = [];
    /** The planes of the last request, and of the landscape. @type {unknown} */
    let askedPlane;
    let landscapePlane = askedPlane;
    const plot = new Plot(t("Contour map of the function, with each method's path"), signal, (window, finished) => {
      if (finished) look({ window: tidy(window) });
      else markBusy();
      ask();
    });
    const request = new LatestRequest(
      "landscape",
      (reply) => {
        if (reply.type !== "landscape" && reply.type !== "curve") return;
        [landscape, landscapePlane] = [reply, askedPlane];
        levels = reply.type === "landscape" ? reply.levels : [];
        shareMapView();
        emit("picture");
      },
      signal,
    );
    const extras = landmarks(plot, signal);
    const feasible = feasibleLayer(plot, signal);
    const handle = startHandles(plot);
    const note = h("p", { class: "plot-note" });
    const remark = offPlaneRemark(plot.element);
    const tools = mapTools(plot);
    const curveOf = memo((/** @type {Curve} */ curve) => flat(curve.points));
    const landscapeChanged = changeDetector();
    followTyping(plot, signal);
    plot.element.append(feasible.element, handle.element, note);
    signal.addEventListener("abort", () => (state.mapView = null));

    /** @param {boolean} coarse */
    function gridOf(coarse) {
      const nodes = (/** @type {number} */ pixels) =>
        Math.max(24, Math.min(Math.round(pixels / (coarse ? DRAFT : FINE)), coarse ? 200 : 520));
      return { window: plot.window, columns: nodes(plot.width), rows: nodes(plot.height) };
    }

    function shareMapView() {
      state.mapView = { window: plot.window, levels, draft: plot.visible ? gridOf(true) : null };
      refresh();
    }

    function frame() {
      const { window, equal } = mapWindow();
      const [x, y] = planeAxes();
      // In a slide the wheel belongs to the host page.
      plot.frame(
        window,
        { x: { title: x }, y: { title: y }, zoom: state.scene.view.embed ? "drag" : "wheel" },
        { equal },
      );
    }

    let draft = false;

    function ask() {
      frame();
      if (!plot.visible || awaitsPlane()) return;
      const { scene, setup } = state;
      if (followsRuns() && askedPlane !== planeKey()) request.forget();
      askedPlane = planeKey();
      const causes = [
        ...withoutConstraints(scene.problem),
        scene.seed,
        planeKey(),
        plot.window,
        scene.view.layers.includes("values"),
      ];
      draft = landscapeChanged(...causes) ? state.busy : draft && state.busy;
      request.want([...causes, draft], { scene, cut: setup.cut, ...gridOf(draft) });
      extras.ask();
      feasible.ask();
      // A scene that was just opened waits for its own levels.
      if (state.mapView ? state.mapView.window !== plot.window : !request.pending) shareMapView();
    }

    // Measured only when it may have moved, since measuring makes the browser lay the page out.
    const areaOf = memo((/** @type {string} */ text, /** @type {number} */ _width, /** @type {unknown} */ _palette) => {
      if (!text) return [];
      const { offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight } = note;
      return [{ left, top, right: left + offsetWidth, bottom: top + offsetHeight }];
    });
    const noteArea = () => areaOf(note.textContent ?? "", plot.width, palette());

    function draw() {
      frame();
      // The last picture stays, rather than paths over the landscape of another plane.
      const waiting = awaitsPlane() || (followsRuns() && landscapePlane !== planeKey());
      remark.refresh(waiting);
      if (waiting) return void [handle.place(false), feasible.place()];
      const { layers } = state.scene.view;
      const { dimension } = state.setup;
      const detail = state.scene.view.intro ? null : currentDetail();
      const shown = (/** @type {"marks" | "model" | "eigenvectors"} */ layer) =>
        detail && (layers.includes(layer) || (layer === "model" && layers.includes("auto")))
          ? figuresOf(detail[layer], detailColour())
          : [];
      const { lines, heads } = pathFigures(mapLayout(planeKey(), dimension), {
        faint: Boolean(detail?.inner),
        focused: layers.includes("marks") && Boolean(detail?.marks.length),
      });
      /** @type {Figure[]} */
      const curve = landscape?.type === "curve" ? [{ xy: curveOf(landscape), colour: palette().ink, width: 2.4 }] : [];
      const picture = landscape?.type === "landscape" ? landscape : null;
      const magnified = layers.includes("magnifier") ? detail?.magnified : null;
      const region = feasible.region();
      const arrows = feasible.arrows();
      const seeds = seedPaths();
      const figures = [
        ...extras.field(),
        ...region,
        ...kinkFigures(plot.window),
        ...curve,
        ...distanceDisc(),
        ...seeds.lines,
        ...shown("model"),
        ...lines,
        ...seeds.ends,
        ...extras.points(),
        ...shown("eigenvectors"),
        ...shown("marks").map((figure) => (magnified ? unnamed(figure) : figure)),
        ...arrows,
        ...heads,
        ...(picture && layers.includes("values") ? contourValues(picture) : []),
      ];
      const inset = magnified && {
        window: magnified.window,
        figures: [
          ...magnified.shapes.map(({ points }) => ({ xy: flat(points), colour: palette().contour, width: 1 })),
          ...[...region, ...shown("model"), ...lines].map(unnamed),
          ...shown("marks"),
          ...heads,
        ],
      };
      const unequal = dimension > 1 && !mapWindow().equal && t("Axes not to scale");
      const blank = picture && hasBlanks(picture) && t("Hatched: f has no value");
      const thinned = picture?.thinned && t("Too fine to draw in full: zoom in");
      setText(note, [planeNote(), unequal, blank, thinned].filter(Boolean).join(". "));
      const starts = handle.place(arrows.length > 0 && (detail?.row === 0 || layers.includes("kkt")));
      plot.draw({ figures, landscape: picture, inset, taken: [...starts, ...feasible.place(), ...noteArea()] });
      tools.refresh();
    }

    return { body: [plot.element, remark.element], tools: [feasible.tool, ...tools.elements], ask, draw };
  },
};
