// Walking along the runs.

import { lastRow } from "./runs.js";
import { emit, look, on, state, markBusy } from "./store.js";

const FIRST_ROWS_PER_SECOND = 0.9;
// The pace grows with the row, so that the first steps can be followed and the ten-thousandth is reached.
const GROWTH_PER_SECOND = 0.45;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let frame = 0;

/** The row that the player stands on. */
export function currentRow() {
  return Math.min(state.scene.view.step, lastRow());
}

/** @param {number} step @param {number} [inner] */
export function goTo(step, inner = 0) {
  pause();
  look({ step: Math.max(0, Math.min(step, lastRow())), inner });
}

/** Move through the parts of the current step, and past its ends into its neighbours. @param {1 | -1} direction */
export function stepInside(direction) {
  const count = state.detail?.inner_count ?? 0;
  const inner = Math.min(state.scene.view.inner, count) + direction;
  if (inner < 0 || inner > count) goTo(currentRow() + direction);
  else goTo(currentRow(), inner);
}

export function play() {
  if (state.playing) return;
  let position = currentRow() < lastRow() ? currentRow() : 0;
  let then = performance.now();
  state.playing = true;
  look({ step: position, inner: 0 });
  const tick = (/** @type {number} */ now) => {
    const pace = Math.max(FIRST_ROWS_PER_SECOND, GROWTH_PER_SECOND * (position - 1));
    position += (pace * Math.max(0, Math.min(now - then, 100))) / 1000;
    then = now;
    if (position >= lastRow()) return goTo(lastRow());
    state.phase = reducedMotion.matches ? 0 : position % 1;
    if (Math.floor(position) !== state.scene.view.step) look({ step: Math.floor(position) });
    emit("frame");
    frame = requestAnimationFrame(tick);
  };
  frame = requestAnimationFrame(tick);
}

export function pause() {
  if (!state.playing) return;
  cancelAnimationFrame(frame);
  state.playing = false;
  state.phase = 0;
  markBusy();
  emit("scene");
}

export function togglePlay() {
  if (state.playing) pause();
  else play();
}

on(["open"], pause);
