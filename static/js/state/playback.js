// Walking along the runs.

import { explainedRow } from "./reveal.js";
import { lastRow } from "./runs.js";
import { emit, focus, look, on, state, markBusy } from "./store.js";

// A network's single steps say little, and it is the boundary's forming that is watched.
const [FIRST_ROWS_PER_SECOND, NETWORK_ROWS_PER_SECOND] = [0.9, 6];
// The pace grows with the row, so that the first steps can be followed and the ten-thousandth is reached.
const GROWTH_PER_SECOND = 0.45;

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let frame = 0;
/** Moves inside a step that wait for its details, which say how many parts it has. @type {(1 | -1 | "last")[]} */
let moves = [];

/** The row that the player stands on. */
export function currentRow() {
  return Math.min(state.scene.view.step, lastRow());
}

/** @param {number} step @param {number} [inner] */
export function goTo(step, inner = 0) {
  pause();
  moves = [];
  look({ step: Math.max(0, Math.min(step, lastRow())), inner });
}

/** Move through the parts of the current step, and past its ends into its neighbours. @param {1 | -1} direction */
export function stepInside(direction) {
  pause();
  moves.push(direction);
  makeMoves();
}

function makeMoves() {
  const rowInFocus = () => Math.min(explainedRow(state.scene.view.step), (state.runs[focus()]?.values.length ?? 0) - 1);
  while (moves.length > 0 && state.detail?.row === rowInFocus()) {
    const [move, row, count] = [moves[0], currentRow(), state.detail.inner_count];
    const inner = move === "last" ? count : Math.min(state.scene.view.inner, count) + move;
    moves.shift();
    if (inner >= 0 && inner <= count) look({ step: row, inner });
    else if (inner > count && row < lastRow()) look({ step: row + 1, inner: 0 });
    else if (inner < 0 && row > 0) {
      moves.unshift("last");
      look({ step: row - 1, inner: 0 });
    }
  }
}

export function play() {
  if (state.playing) return;
  let position = currentRow() < lastRow() ? currentRow() : 0;
  let then = performance.now();
  state.playing = true;
  moves = [];
  look({ step: position, inner: 0 });
  const tick = (/** @type {number} */ now) => {
    const least = state.scene.problem.kind === "classifier" ? NETWORK_ROWS_PER_SECOND : FIRST_ROWS_PER_SECOND;
    const pace = Math.max(least, GROWTH_PER_SECOND * (position - 1));
    position += (pace * Math.max(0, Math.min(now - then, 100))) / 1000;
    then = now;
    if (position >= lastRow() && (state.fault || state.runs.every((run) => run.verdict))) return goTo(lastRow());
    // It waits for runs that are still being computed.
    position = Math.min(position, lastRow());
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

on(["open"], () => {
  pause();
  moves = [];
});
on(["paths", "rows", "picture"], makeMoves);
