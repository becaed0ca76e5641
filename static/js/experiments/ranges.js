// Windows for the experiments' charts.

/** The range that holds these numbers, at least `least` wide, with a margin as a share of it. @param {number[]} values @param {number} least */
export function rangeOf(values, least, margin = 0.06) {
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 2];
  const half = Math.max(high - low, least) * (0.5 + margin);
  return [(low + high) / 2 - half, (low + high) / 2 + half];
}

/** A count on a logarithmic axis, where none at all is drawn as one. @param {number} count */
export function logCount(count) {
  return Math.log10(Math.max(count, 1));
}
