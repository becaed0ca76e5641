// Notes what is drawn on a sheet as SVG, while the sheet is drawn as usual.

import { defined, escaped, image, paintOf, scratchPen, short, tag } from "./markup.js";

/** @typedef {CanvasRenderingContext2D} Pen */

/** Calls that leave no ink, and whose effect can be read from the pen. */
const INKLESS = /^(get|is|measureText|setLineDash|(re)?setTransform|transform|translate|rotate|scale|create)/;
const ANCHORS = { start: null, left: null, center: "middle", right: "end", end: "end" };

/** Has a method for each call of the pen that it understands. */
class Tracer {
  /** @type {string[]} */
  parts = [];
  /** False once something was drawn that has no form in SVG here. */
  faithful = true;
  #path = "";
  /** How many groups clipping has opened, for each `save` still in force. */
  #groups = [0];
  #pen;
  #toSheet;

  /** @param {Pen} pen */
  constructor(pen) {
    this.#pen = pen;
    this.#toSheet = pen.getTransform().inverse();
  }

  get markup() {
    return this.parts.join("") + "</g>".repeat(this.#groups.reduce((sum, count) => sum + count));
  }

  get #matrix() {
    return this.#toSheet.multiply(this.#pen.getTransform());
  }

  get #transform() {
    const { a, b, c, d, e, f } = this.#matrix;
    const entries = [a, b, c, d, e, f].map((entry) => Number(entry.toFixed(6))).join(" ");
    return entries !== "1 0 0 1 0 0" && `matrix(${entries})`;
  }

  /** @param {"fill" | "stroke"} use */
  #ink(use) {
    const pen = this.#pen;
    const colour = pen[`${use}Style`];
    this.faithful &&= typeof colour === "string" && pen.globalCompositeOperation === "source-over";
    const paint = paintOf(use, String(colour), pen.globalAlpha);
    if (use === "fill") return paint;
    return {
      fill: "none",
      ...paint,
      "stroke-width": pen.lineWidth,
      "stroke-linecap": pen.lineCap !== "butt" && pen.lineCap,
      "stroke-linejoin": pen.lineJoin !== "miter" && pen.lineJoin,
      "stroke-dasharray": pen.getLineDash().map(short).join(" "),
    };
  }

  /** @param {"fill" | "stroke"} use @param {string} d */
  #draw(use, d) {
    if (d) this.parts.push(tag("path", { d, transform: this.#transform, ...this.#ink(use) }));
  }

  /** @param {"fill" | "stroke"} use @param {string} text @param {number} x @param {number} y */
  #write(use, text, x, y) {
    const { font, textAlign, textBaseline } = this.#pen;
    // Editors differ on every baseline but the alphabetic one.
    const ascent = (/** @type {CanvasTextBaseline} */ baseline) =>
      Object.assign(scratchPen(), { font, textBaseline: baseline }).measureText("x").actualBoundingBoxAscent;
    const style = Object.assign(document.createElement("span").style, { font });
    const place = { x, y: y + ascent("alphabetic") - ascent(textBaseline), transform: this.#transform };
    const attributes = { ...place, ...fontOf(style), "text-anchor": ANCHORS[textAlign], ...this.#ink(use) };
    this.parts.push(tag("text", attributes, escaped(text)));
  }

  save() {
    this.#groups.push(0);
  }

  restore() {
    if (this.#groups.length > 1) this.parts.push("</g>".repeat(this.#groups.pop() ?? 0));
  }

  clip() {
    const { definition, reference } = defined("clipPath", tag("path", { d: this.#path, transform: this.#transform }));
    this.parts.push(definition, `<g clip-path="${reference}">`);
    this.#groups[this.#groups.length - 1]++;
  }

  beginPath() {
    this.#path = "";
  }

  closePath() {
    this.#path &&= `${this.#path}Z`;
  }

  /** @param {number} x @param {number} y */
  moveTo(x, y) {
    if (Number.isFinite(x + y)) this.#path += `M${short(x)} ${short(y)}`;
  }

  /** @param {number} x @param {number} y */
  lineTo(x, y) {
    if (Number.isFinite(x + y)) this.#path += `${this.#path ? "L" : "M"}${short(x)} ${short(y)}`;
  }

  /** @param {number[]} box */
  rect(...box) {
    this.#path += outline(box);
  }

  fill() {
    this.#draw("fill", this.#path);
  }

  stroke() {
    this.#draw("stroke", this.#path);
  }

  /** @param {string} text @param {number} x @param {number} y */
  fillText(text, x, y) {
    this.#write("fill", text, x, y);
  }

  /** @param {string} text @param {number} x @param {number} y */
  strokeText(text, x, y) {
    this.#write("stroke", text, x, y);
  }

  /** @param {HTMLCanvasElement} source @param {number[]} where */
  drawImage(source, ...where) {
    this.faithful &&= source instanceof HTMLCanvasElement && where.length <= 4;
    if (!this.faithful) return;
    const [x, y, width = source.width, height = source.height] = where;
    const style = !this.#pen.imageSmoothingEnabled && "image-rendering: optimizeSpeed; image-rendering: pixelated";
    const opacity = this.#pen.globalAlpha < 1 && this.#pen.globalAlpha;
    this.parts.push(image(source.toDataURL(), { x, y, width, height, transform: this.#transform, style, opacity }));
  }
}

/** @param {number[]} box */
function outline(box) {
  const [x, y, width, height] = box.map(short);
  return box.every(Number.isFinite) ? `M${x} ${y}h${width}v${height}h${-width}Z` : "";
}

/** @param {CSSStyleDeclaration} style */
export function fontOf({ fontFamily, fontSize, fontWeight, fontStyle }) {
  // Editors know weights only in hundreds.
  const weight = Number(fontWeight) ? 100 * Math.floor(Number(fontWeight) / 100) : fontWeight;
  return {
    "font-family": fontFamily,
    "font-size": parseFloat(fontSize),
    "font-weight": weight,
    "font-style": fontStyle !== "normal" && fontStyle,
  };
}

/** @type {WeakMap<HTMLCanvasElement, Tracer>} */
const tracers = new WeakMap();
/** One for each real pen, since labels keep their places by it. @type {WeakMap<Pen, Pen>} */
const tapped = new WeakMap();

/** A pen that draws as this one does, and begins a new record of its sheet. @param {Pen} pen @returns {Pen} */
export function tracing(pen) {
  tracers.set(pen.canvas, new Tracer(pen));
  const proxy =
    tapped.get(pen) ??
    new Proxy(pen, {
      set: (_, name, value) => Reflect.set(pen, name, value),
      get(_, /** @type {string} */ name) {
        const member = Reflect.get(pen, name);
        if (typeof member !== "function") return member;
        return (/** @type {unknown[]} */ ...args) => {
          const tracer = /** @type {Tracer & Record<string, Function>} */ (tracers.get(pen.canvas));
          if (name in tracer && !(args[0] instanceof Path2D)) tracer[name](...args);
          else if (!INKLESS.test(name)) tracer.faithful = false;
          return member.apply(pen, args);
        };
      },
    });
  tapped.set(pen, proxy);
  return proxy;
}

/** What is on a canvas as SVG, or null where only its pixels can show that. @param {HTMLCanvasElement} canvas */
export function traceOf(canvas) {
  const tracer = tracers.get(canvas);
  return tracer?.faithful ? tracer.markup : null;
}

/** @param {HTMLCanvasElement} canvas */
export function forgetTrace(canvas) {
  tracers.delete(canvas);
}
