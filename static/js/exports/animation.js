// The playback as a GIF, which the server encodes, or as a video, which the browser does.

import { stepCounter } from "../controls/player.js";
import { delay, h } from "../dom.js";
import { unpack } from "../draw/landscape.js";
import { palette } from "../draw/palette.js";
import { pause } from "../state/playback.js";
import { explainedRow } from "../state/reveal.js";
import { lastRow, runNames } from "../state/runs.js";
import { emit, focus, look, state } from "../state/store.js";
import { t } from "../text.js";
import { ask, refuseOffline } from "./asking.js";
import { escaped, paintOf, scratchPen, tag } from "./picture/markup.js";
import { pngOf, rasterised } from "./picture/raster.js";
import { nextFrame, snapshot, whileTracing } from "./picture/snapshot.js";

// Within exports/gif_encoding.py's limit, and enough for a slide.
const [WIDEST, TALLEST] = [1280, 900];
const GLIDED_ROWS = 6;
const GLIDE_FRAMES = 5;
const MOST_LATER_FRAMES = 44;
const [GLIDE_MS, STAND_MS, LATER_MS, END_MS] = [60, 700, 140, 2500];
const REDRAW_MS = 30;
const VIDEO_TYPES = { mp4: "video/mp4;codecs=avc1", webm: "video/webm" };
// The usual rate blurs thin lines.
const VIDEO_QUALITY = { videoBitsPerSecond: 8e6 };

/** The first steps glide, and the later ones pass ever faster, as in the player. @param {number} last */
function schedule(last) {
  const glided = Math.min(GLIDED_ROWS, last);
  const early = Array.from({ length: glided * GLIDE_FRAMES }, (_, index) => {
    const phase = (index % GLIDE_FRAMES) / GLIDE_FRAMES;
    return { row: Math.floor(index / GLIDE_FRAMES), phase, milliseconds: phase ? GLIDE_MS : STAND_MS };
  });
  const growth = (last / GLIDED_ROWS) ** (1 / MOST_LATER_FRAMES);
  const later = [];
  for (let row = glided; row < last; row = Math.max(row + 1, Math.round(row * growth)))
    later.push({ row, phase: 0, milliseconds: LATER_MS });
  return [...early, ...later, { row: last, phase: 0, milliseconds: END_MS }];
}

/** Go to a row, and wait until its own details are there. @param {number} row @param {AbortSignal} signal */
async function standOn(row, signal) {
  look({ step: row, inner: 0 });
  const run = state.runs[focus()];
  const arrived = () =>
    !run || (state.detail?.row === Math.min(explainedRow(row), run.values.length - 1) && !state.detail.inner);
  do {
    await nextFrame();
    signal.throwIfAborted();
  } while (!arrived());
}

/** The step's number and what it does, as the player would say. @param {number} row */
function footer(row) {
  const { font, textSize, muted, ink } = palette();
  const counter = stepCounter(row);
  const words = state.detail?.summary;
  const summary = words ? t("{name}: {summary}", { name: runNames()[focus()], summary: words }) : "";
  const pen = Object.assign(scratchPen(), { font: `${textSize}px ${font}` });
  const room = pen.measureText(t("step {row} of {last}", { row: lastRow(), last: lastRow() })).width + 3.5 * textSize;
  const needed = pen.measureText(summary).width;
  /** @param {DOMRect} box */
  function draw({ left, right, top, width }) {
    const line = { y: top + 1.5 * textSize, "font-family": font, "font-size": textSize };
    const size = textSize * Math.min(1, (width - room) / needed);
    return (
      tag("text", { ...line, x: left + textSize, "font-size": size, ...paintOf("fill", ink) }, escaped(summary)) +
      tag("text", { ...line, x: right - textSize, "text-anchor": "end", ...paintOf("fill", muted) }, escaped(counter))
    );
  }
  return { height: 2.4 * textSize, draw };
}

/** Clear the pixels that match the frame before. Returns the whole frame, for the next call. @param {HTMLCanvasElement} canvas @param {Uint32Array | null} before */
function keepChanges(canvas, before) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const pixels = pen.getImageData(0, 0, canvas.width, canvas.height);
  const words = new Uint32Array(pixels.data.buffer);
  const whole = words.slice();
  for (let i = 0; before && i < words.length; i++) if (words[i] === before[i]) words[i] = 0;
  pen.putImageData(pixels, 0, 0);
  return whole;
}

/** @param {Element} subject @param {number} row @param {number} phase @param {AbortSignal} signal */
async function frameAt(subject, row, phase, signal) {
  if (!phase) await standOn(row, signal);
  // So that what lies ahead is faint as it is during playback.
  Object.assign(state, { playing: row < lastRow(), phase, busy: false });
  emit("frame");
  // A panel may ask for more as it draws. The server takes this one only after all others.
  await ask("caught_up", {}, signal);
  emit("frame");
  const taken = snapshot(subject, footer(row));
  state.playing = false;
  return taken;
}

/** @param {HTMLCanvasElement} canvas @param {Timing} timing @param {AbortSignal} signal */
async function encoded(canvas, timing, signal) {
  const replies = await ask("gif", { png: canvas.toDataURL().split(",")[1], ...timing }, signal);
  return unpack(replies.findLast((reply) => reply.type === "gif_piece")?.data ?? "");
}

/** @typedef {{milliseconds: number, first: boolean, last: boolean}} Timing */

/**
 * Draws the frames in order, and hands each on.
 * @param {Element} subject @param {AbortSignal} signal @param {(share: number) => void} progress
 * @param {(canvas: HTMLCanvasElement, timing: Timing) => Promise<void>} take
 */
async function drawFrames(subject, signal, progress, take) {
  refuseOffline();
  pause();
  const { step, inner } = state.scene.view;
  const frames = schedule(lastRow());
  /** @type {{width: number, height: number} | null} */
  let size = null;
  try {
    await whileTracing(async () => {
      for (const [index, { row, phase, milliseconds }] of frames.entries()) {
        const drawn = await frameAt(subject, row, phase, signal);
        // A window that is resized on the way must not change the size of the film.
        const { width, height } = (size ??= drawn);
        const canvas = await rasterised({ ...drawn, width, height }, Math.min(2, WIDEST / width, TALLEST / height));
        await take(canvas, { milliseconds, first: index === 0, last: index === frames.length - 1 });
        progress((index + 1) / frames.length);
      }
    });
  } finally {
    Object.assign(state, { playing: false, phase: 0 });
    look({ step, inner });
  }
}

/** @param {Element} subject @param {AbortSignal} signal @param {(share: number) => void} progress */
export async function gifFile(subject, signal, progress) {
  /** @type {Promise<BlobPart>[]} */
  const pieces = [];
  /** @type {Uint32Array | null} */
  let before = null;
  await drawFrames(subject, signal, progress, async (canvas, timing) => {
    before = keepChanges(canvas, before);
    // The server encodes a frame while the next is drawn. A second request would cancel the first.
    await pieces.at(-1);
    pieces.push(encoded(canvas, timing, signal));
    // Its failure is met one frame later.
    pieces.at(-1)?.catch(() => {});
  });
  return new Blob(await Promise.all(pieces), { type: "image/gif" });
}

/** MP4 where the browser can write it, since Keynote takes no WebM. */
export const videoFormat = () => (window.MediaRecorder?.isTypeSupported(VIDEO_TYPES.mp4) ? "mp4" : "webm");

/** @param {Element} subject @param {AbortSignal} signal @param {(share: number) => void} progress */
export async function videoFile(subject, signal, progress) {
  // A recorder goes by the clock, and a frame takes longer to draw than it lasts. So all are drawn first.
  /** @type {{png: Blob, milliseconds: number}[]} */
  const frames = [];
  const screen = h("canvas");
  const firstHalf = (/** @type {number} */ share) => progress(share / 2);
  await drawFrames(subject, signal, firstHalf, async (canvas, { milliseconds }) => {
    // H.264 takes only even sides.
    Object.assign(screen, { width: canvas.width & ~1, height: canvas.height & ~1 });
    frames.push({ png: await pngOf(canvas), milliseconds });
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (screen.getContext("2d"));
  const format = videoFormat();
  const recorder = new MediaRecorder(screen.captureStream(), { mimeType: VIDEO_TYPES[format], ...VIDEO_QUALITY });
  /** @type {Promise<Blob>} */
  const recorded = new Promise((resolve, reject) => {
    recorder.ondataavailable = ({ data }) => resolve(data);
    recorder.onerror = reject;
  });
  recorder.start();
  try {
    let end = 0;
    for (const [index, { png, milliseconds }] of frames.entries()) {
      const picture = await createImageBitmap(png);
      end = (end || performance.now()) + milliseconds;
      // Only what is drawn is recorded, so a picture that stands is drawn again and again.
      do {
        pen.drawImage(picture, 0, 0);
        await delay(REDRAW_MS);
        signal.throwIfAborted();
      } while (performance.now() < end);
      picture.close();
      progress(0.5 + (index + 1) / frames.length / 2);
    }
  } finally {
    recorder.stop();
  }
  return recorded;
}
