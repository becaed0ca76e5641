// Frames of a film as pixels. Going through SVG is slow, so canvases are copied as they are, and what lies between
// them goes through it only when it has changed.

import { h } from "../../dom.js";
import { withHabits } from "../../draw/labels.js";
import { palette } from "../../draw/palette.js";
import { emit } from "../../state/store.js";
import { drawing, rasterised, renumbered } from "./raster.js";
import { partsOf } from "./snapshot.js";

/** @import { Part, Pixels } from "./snapshot.js" */

/** The canvases, and between them markup in which every group is closed. @param {Part[]} parts */
async function layersOf(parts) {
  /** @type {(string | Pixels)[]} */
  const layers = [];
  /** @type {string[]} */
  const open = [];
  let [markup, inked] = ["", false];
  const close = () => inked && layers.push(renumbered(markup + "</g>".repeat(open.length)));
  for (const part of await Promise.all(parts)) {
    if (typeof part !== "string") {
      close();
      layers.push(part);
      [markup, inked] = [open.join(""), false];
      continue;
    }
    if (part.startsWith("<clipPath")) open.push(part);
    else if (part === "</g>") open.pop();
    else inked ||= part !== "";
    markup += part;
  }
  close();
  return layers;
}

export class Film {
  /** The last frame's markup, and its pixels. @type {Map<string, HTMLCanvasElement>} */
  #kept = new Map();
  #habits = new WeakMap();

  /** @param {Element} subject @param {DOMRect} box the part of the page that is filmed @param {number} scale */
  constructor(subject, box, scale) {
    this.subject = subject;
    this.box = box;
    this.scale = scale;
    this.canvas = h("canvas", { width: Math.round(box.width * scale), height: Math.round(box.height * scale) });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { willReadFrequently: true }));
  }

  redraw() {
    withHabits(this.#habits, () => emit("frame"));
  }

  /** Put the subject, as it is now, on `canvas`. */
  async expose() {
    const { pen, box, scale } = this;
    const layers = await layersOf(partsOf(this.subject, box));
    const kept = new Map();
    for (const layer of layers)
      if (typeof layer === "string")
        kept.set(layer, this.#kept.get(layer) ?? (await rasterised(await drawing(layer, box), scale)));
    this.#kept = kept;
    pen.resetTransform();
    pen.fillStyle = palette().paper;
    pen.fillRect(0, 0, this.canvas.width, this.canvas.height);
    for (const layer of layers) {
      if (typeof layer === "string") pen.drawImage(kept.get(layer), 0, 0);
      else {
        const { x, y, width, height } = layer.box;
        const [left, top, across, down] = [x - box.x, y - box.y, width, height].map((each) => Math.round(each * scale));
        pen.imageSmoothingEnabled = getComputedStyle(layer.canvas).imageRendering === "auto";
        pen.drawImage(layer.canvas, left, top, across, down);
      }
    }
    pen.scale(scale, scale);
  }
}
