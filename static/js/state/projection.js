// Above ten dimensions the map is a plane that Python finds, and the page holds the paths' places on it.

import { runInputs, state } from "./store.js";

/** @import { Scene } from "../protocol" */

export const isProjected = () => state.setup.variables.length === 0;

/** Whether the map's plane is known only once the runs have ended. */
export const followsRuns = () => isProjected() && state.scene.view.projection !== "start";

/** @param {Scene} scene */
export const projectionInputs = (scene) => [...runInputs(scene), scene.view.projection];

/** The projection of the scene as it now stands, if that has come. */
export function currentProjection() {
  const now = projectionInputs(state.scene);
  return state.projection?.inputs.every((part, i) => part === now[i]) ? state.projection.reply : null;
}

export const awaitsPlane = () => followsRuns() && !currentProjection();

/** Something that is another object whenever the map's plane is another. */
export const planeKey = () => (followsRuns() ? state.projection?.reply : state.setup.cut);

/** The names of the map's axes. */
export const planeAxes = () => (followsRuns() ? (state.projection?.reply.axes ?? ["", ""]) : state.setup.axes);

/** The window that the scene asks for, or else the one that came with its plane. */
export const sceneWindow = () => state.scene.view.window ?? state.projection?.reply.window ?? [-1, 1, -1, 1];

/** Where a row falls on the plane. Between rows that were kept the place is a guess, and the rest NaN. @param {number} run @param {number} row */
export function projected(run, row) {
  const path = currentProjection()?.paths[run];
  if (!path) return { place: [NaN, NaN], distance: NaN, planeValue: NaN };
  const { rows, places } = path;
  const last = rows.length - 1;
  const at = row >= rows[last] ? last : Math.floor(row / rows[1]);
  const share = at < last ? (row - rows[at]) / (rows[at + 1] - rows[at]) : 0;
  return {
    place: places[at].map((x, i) => (x ?? NaN) * (1 - share) + (share && share * (places[at + 1][i] ?? NaN))),
    distance: share ? NaN : (path.distances[at] ?? NaN),
    planeValue: share ? NaN : (path.plane_values[at] ?? NaN),
  };
}
