// How the server's shapes look.

import { flat } from "./geometry.js";
import { palette } from "./palette.js";

/** @import { Shape } from "../protocol" */
/** @import { Figure } from "./painter.js" */

/** @type {Record<Shape["form"], Partial<Figure>>} */
const FORMS = {
  arrow: { width: 2.2, head: 12, halo: true, exit: true },
  line: { width: 2 },
  contour: { width: 1.1, alpha: 0.35 },
  trail: { width: 2.6, dash: [1, 5], marker: "circle", size: 4, hollow: true },
  outline: { width: 2, fill: 0.055 },
  dots: { marker: "circle", size: 4, halo: true },
  target: { marker: "target", size: 6 },
};

/** @param {Shape[]} shapes @param {string} colour of the run that they belong to @returns {Figure[]} */
export function figuresOf(shapes, colour) {
  const { ink, muted, model } = palette();
  /** Each tone has a line of its own, so that colour is never the only cue. @type {Record<Shape["tone"], Partial<Figure>>} */
  const tones = {
    step: { colour },
    gradient: { colour: ink },
    memory: { colour, dash: [6, 5], halo: false },
    aside: { colour: muted, dash: [2, 4], hollow: true },
    model: { colour: model },
    truth: { colour: ink },
  };
  return shapes.map(({ form, tone, points, label }) => {
    const figure = { xy: flat(points), colour, label, bold: tone === "step", ...FORMS[form], ...tones[tone] };
    if (form === "arrow" && tone === "step") return { ...figure, width: 3.4, head: 15 };
    // It lies under an estimate that may match it to the pixel.
    if (form === "arrow" && tone === "truth") return { ...figure, width: 9, head: 24, alpha: 0.28, halo: false };
    if (form === "contour" && tone === "model" && label) return { ...figure, width: 1.5, alpha: 0.8 };
    if (form === "outline" && tone === "model") return { ...figure, width: 1.5, fill: 0.04 };
    if (form === "line" && tone === "gradient") return { ...figure, width: 1.3, dash: [7, 4] };
    if (form === "line" && tone === "aside") return { ...figure, width: 1.5 };
    return figure;
  });
}
