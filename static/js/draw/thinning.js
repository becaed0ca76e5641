// A long path with only the points that a screen can tell from a straight line.

/** @import { Affine } from "./geometry.js" */

const LONG = 1500;
// In pixels.
const LEAST_STEP = 1;
const LEAST_BEND = 0.25;

/** @type {WeakMap<ArrayBufferLike, {key: string, places: number[], xy: Float64Array}>} */
const thinned = new WeakMap();

/** Reumann and Witkam's way: follow a straight strip until the path leaves it or turns back. @param {Float64Array} xy @param {Affine} map */
function keptPlaces(xy, [a, b, c, d]) {
  const places = [0];
  let [alongX, alongY, reached] = [0, 0, 0];
  for (let i = 2, from = 0; i < xy.length; i += 2) {
    const u = xy[i] - xy[from];
    const v = xy[i + 1] - xy[from + 1];
    const x = a * u + c * v;
    const y = b * u + d * v;
    if (reached === 0) {
      const length = Math.sqrt(x * x + y * y);
      if (length < LEAST_STEP) continue;
      if (length < Infinity) [alongX, alongY, reached] = [x / length, y / length, length];
      else places.push((from = i));
      continue;
    }
    const ahead = x * alongX + y * alongY;
    if (Math.abs(x * alongY - y * alongX) < LEAST_BEND && ahead > reached - LEAST_BEND)
      reached = Math.max(reached, ahead);
    else {
      places.push((from = i -= 2));
      reached = 0;
    }
  }
  return places;
}

/**
 * The same line, for drawing through this map. Playback draws ever longer beginnings of one array, so the
 * work is done once for the whole of it.
 * @param {ArrayLike<number>} xy @param {Affine} map @returns {ArrayLike<number>}
 */
export function thin(xy, map) {
  if (xy.length < LONG || !(xy instanceof Float64Array) || xy.byteOffset !== 0) return xy;
  const key = map.slice(0, 4).join();
  let known = thinned.get(xy.buffer);
  if (known?.key !== key) {
    const whole = new Float64Array(xy.buffer);
    const places = keptPlaces(whole, map);
    known = {
      key,
      places,
      xy: Float64Array.from({ length: 2 * places.length }, (_, i) => whole[places[i >> 1] + (i & 1)]),
    };
    thinned.set(xy.buffer, known);
  }
  const count = known.places.findLastIndex((place) => place < xy.length - 2) + 1;
  const line = new Float64Array(2 * count + 2);
  line.set(known.xy.subarray(0, 2 * count));
  line.set(xy.subarray(-2), 2 * count);
  return line;
}
