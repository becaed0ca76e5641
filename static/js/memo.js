// The scene and every answer are replaced and never changed in place, so identity tells what is new.

/** A function that says whether its arguments differ from those of its last call. */
export function changeDetector() {
  /** @type {unknown[] | null} */
  let last = null;
  return (/** @type {unknown[]} */ ...now) => {
    const before = last;
    last = now;
    return !before || before.length !== now.length || now.some((each, i) => !Object.is(each, before[i]));
  };
}

/**
 * `compute`, run again only when its arguments change.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result} compute
 * @returns {(...args: Arguments) => Result}
 */
export function memo(compute) {
  const changed = changeDetector();
  /** @type {Result} */
  let result;
  return (...args) => {
    if (changed(...args)) result = compute(...args);
    return result;
  };
}
