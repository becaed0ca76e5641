// f along the line that the current step follows, and what the line search asks of a step.

import { h, setText } from "../dom.js";
import { apply, flat } from "../draw/geometry.js";
import { palette } from "../draw/palette.js";
import { Plot } from "../draw/plot.js";
import { figuresOf } from "../draw/shapes.js";
import { state } from "../state/store.js";
import { show, t } from "../text.js";
import { detailColour, whyEmpty } from "./panel.js";

/** @import { Band, FailedTrial, SliceChart } from "../protocol" */
/** @import { Figure } from "../draw/painter.js" */
/** @import { PanelKind } from "./panel.js" */

const PIXELS = [1, 0, 0, 1, 0, 0];
// In text heights.
const BAND_HEIGHT = 1.4;
const BAR_INK = 0.7;

/** @param {number} left @param {number} right @param {number} top @param {number} bottom */
const rectangle = (left, right, top, bottom) => [left, top, right, top, right, bottom, left, bottom];

/** The bands that get a row of bars. Of several, the last is only their overlap. @param {Band[]} bands */
const rowsOf = (bands) => bands.slice(0, Math.max(1, bands.length - 1));

/** Bars at the foot of the plot, and a shade over the acceptable steps. @param {Plot} plot @param {Band[]} bands @returns {Figure[]} */
function bandFigures({ box, map }, bands) {
  const { paper, muted, textSize } = palette();
  const [rows, height] = [rowsOf(bands), BAND_HEIGHT * textSize];
  const top = box.bottom - height * rows.length;
  const figures = bands.flatMap((band, row) => {
    const last = row === bands.length - 1;
    const style = { map: PIXELS, colour: last ? detailColour() : muted, bold: last };
    const spans = band.intervals.map((ends) => ends.map((end) => apply(map, end, 0)[0]));
    const boxes = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ fill) =>
      spans.map(([left, right]) => ({ ...style, xy: rectangle(left, right + 1, from, to), fill }));
    const shade = last ? boxes(box.top, box.bottom, 0.1) : [];
    if (row === rows.length) {
      const [left, right] = spans[0] ?? [NaN, NaN];
      return [...shade, { ...style, xy: [(left + right) / 2, box.top + 1], towards: Math.PI / 2, label: band.label }];
    }
    // The name goes into the widest gap, against the bar before it if there is one.
    const [y, edges] = [top + height * (row + 0.5), [box.left, ...spans.flat(), box.right]];
    const widths = Array.from({ length: spans.length + 1 }, (_, i) => edges[2 * i + 1] - edges[2 * i]);
    const gap = widths.indexOf(Math.max(...widths));
    const before = gap === 0 && spans.length > 0;
    return [
      ...shade,
      ...boxes(y - 0.15 * height, y + 0.15 * height, BAR_INK),
      { ...style, xy: [edges[before ? 1 : 2 * gap], y], towards: before ? Math.PI : 0, label: band.label },
    ];
  });
  return [{ map: PIXELS, colour: paper, xy: rectangle(box.left, box.right, top, box.bottom), fill: 1 }, ...figures];
}

/** @param {FailedTrial} trial @returns {Figure} */
function failedFigure({ point, failure, label }) {
  const marker = failure === "curvature" ? "triangle" : "cross";
  return { xy: flat(point), colour: palette().ink, marker, size: 4.5, halo: true, label };
}

/** The Armijo line again, on the same axis of step sizes. @param {Plot} strip @param {Plot} plot @param {NonNullable<SliceChart["conditions"]>["magnified"]} chart */
function drawMagnified(strip, { element, box, window: [left, right], map }, chart) {
  if (!chart) return strip.element.remove();
  if (!strip.element.isConnected) element.after(strip.element);
  const unit = (right - left) / (box.right - box.left);
  strip.frame([left - unit * box.left, right + unit * (strip.width - box.right), ...chart.window.slice(2)], null);
  const [wedge, curve] = figuresOf(chart.shapes, detailColour());
  const [zero, { muted: colour, textSize }] = [apply(strip.map, 0, 0), palette()];
  const times = show(Number((strip.map[3] / map[3]).toPrecision(1)), 6);
  const words = { map: PIXELS, colour, towards: Math.PI };
  const figures = [
    { xy: wedge.xy, colour, fill: 0.14 },
    { xy: [0, 0, right, 0], colour, width: 1 },
    {
      xy: Array.from(wedge.xy).slice(0, 4),
      colour: wedge.colour,
      width: 2,
      dash: wedge.dash,
      label: t("magnified"),
    },
    { ...curve, width: 1, alpha: 0.6 },
    { ...words, xy: [zero[0], zero[1]], label: "f(p)" },
    { ...words, xy: [box.right, zero[1] + 0.8 * textSize], label: wedge.label },
    { ...words, xy: [zero[0], strip.height - 0.75 * textSize], label: `× ${times}` },
  ];
  strip.draw({ figures });
}

/** @type {PanelKind} */
export const slice = {
  tab: () => t("Slice"),
  title: () => t("f along the search direction"),
  create(signal) {
    const plot = new Plot(
      t("The function along the search direction, with the model's parabola and the trials"),
      signal,
    );
    const strip = new Plot(t("The Armijo line, magnified until its fall shows"), signal);
    strip.element.classList.add("magnified");
    const remark = h("p", { class: "remark" });
    const axes = { x: { title: t("step size along the direction") }, y: { title: t("value of f") }, grid: true };

    function draw() {
      const chart = state.detail?.slice;
      const { bands = [], failed = [], magnified = null, remark: words = "" } = chart?.conditions ?? {};
      const [left, right, bottom, top] = chart?.window ?? plot.window;
      const { textSize, muted } = palette();
      const share = Math.min(0.5, (BAND_HEIGHT * rowsOf(bands).length) / Math.max(1, plot.height / textSize - 3.2));
      plot.frame([left, right, top - (top - bottom) / (1 - share), top], axes, { follows: true });
      const shapes = figuresOf(chart?.shapes ?? [], detailColour());
      // A trial that is off the scale still took place.
      const trials = [...shapes, ...failed.map(failedFigure)].map((figure) => ({ ...figure, pinned: true }));
      const bars = bands.length ? bandFigures(plot, bands) : [];
      const taken = bars
        .filter(({ fill }) => fill === BAR_INK)
        .map(({ xy }) => ({ left: xy[0], top: xy[1], right: xy[4], bottom: xy[5] }));
      const outside = (chart?.outside ?? []).flatMap(([from, to]) => [
        { xy: rectangle(from, to, top, plot.window[2]), colour: muted, fill: 0.16 },
        { xy: [(from + to) / 2, top], colour: muted, towards: Math.PI / 2, label: t("infeasible") },
      ]);
      plot.draw(
        { figures: [...outside, ...trials, ...bars], taken },
        chart ? null : whyEmpty(t("This step follows no line.")),
      );
      drawMagnified(strip, plot, magnified);
      remark.hidden = !words;
      setText(remark, words);
    }

    return { body: [plot.element, remark], draw };
  },
};
