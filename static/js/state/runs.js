// The rows of each run, gathered from the messages that stream them.

import { choiceTitle, show, spoken, t } from "../text.js";
import { state } from "./store.js";

/** @import { Cost, Scene, Steps, Verdict } from "../protocol" */
/** @typedef {Scene["methods"][number]} Method */
/**
 * A number that has no value is NaN. The columns grow in place; a run that has grown is a new object.
 * @typedef {object} Run
 * @property {Method} method with the options that were chosen for it
 * @property {number[][]} points
 * @property {number[]} values
 * @property {number[]} slopes
 * @property {Cost} cost
 * @property {number[]} innerSteps
 * @property {Map<string, number[]>} columns the method's own numbers; one may end early or have holes
 * @property {number[]} epochs empty for a problem with no data
 * @property {number[]} violations empty for a problem with no constraints
 * @property {Verdict | null} verdict
 */

/** @param {number | null} value */
export const orNaN = (value) => value ?? NaN;

/** @param {Run | undefined} run @param {Steps} steps @returns {Run} */
export function extended(run, steps) {
  const empty = { values: [], gradients: [], hessians: [], products: [] };
  const { points, values, slopes, cost, innerSteps, epochs } =
    run && steps.first > 0 ? run : { points: [], values: [], slopes: [], cost: empty, innerSteps: [], epochs: [] };
  const columns = run && steps.first > 0 ? run.columns : new Map();
  const violations = run && steps.first > 0 ? run.violations : [];
  append(violations, (steps.violations ?? []).map(orNaN));
  for (const [name, more] of Object.entries(steps.columns)) {
    const column = columns.get(name) ?? [];
    more.forEach((value, offset) => (column[steps.first + offset] = orNaN(value)));
    columns.set(name, column);
  }
  append(
    points,
    steps.points.map((point) => point.map(orNaN)),
  );
  append(values, steps.values.map(orNaN));
  append(slopes, steps.gradient_norms.map(orNaN));
  append(innerSteps, steps.inner_steps);
  append(epochs, (steps.epochs ?? []).map(orNaN));
  for (const name of /** @type {(keyof Cost)[]} */ (Object.keys(cost))) append(cost[name], steps.cost[name]);
  return {
    method: steps.method,
    points,
    values,
    slopes,
    cost,
    innerSteps,
    epochs,
    violations,
    columns,
    verdict: steps.verdict,
  };
}

/** @template T @param {T[]} column @param {T[]} more */
function append(column, more) {
  for (const each of more) column.push(each);
}

/** The last row of the longest run. */
export function lastRow() {
  return Math.max(0, ...state.runs.map((run) => run.values.length - 1));
}

/** @param {Method} method @returns {import("../protocol").MethodEntry} */
export function methodEntry(method) {
  const offer = state.catalogue.methods.find((each) => each.name === method.method);
  return (
    offer ?? {
      name: method.method,
      title: method.method,
      idea: "",
      group: "",
      fits_only: false,
      options: {},
      run_options: [],
      colour: 0,
    }
  );
}

/** Given points came from elsewhere, so what they cost is not known. @param {Run} run */
export const hasCost = (run) =>
  !Object.values(methodEntry(run.method).options).some((/** @type {any} */ schema) => schema.format === "points");

/** A user's own method may mean something else by these two names. @param {Method | undefined} method @param {"label" | "start"} name @returns {any} */
const runOption = (method, name) =>
  method?.[name] && methodEntry(method).run_options.includes(name) ? method[name] : null;

/** @param {Method | undefined} method @returns {string | null} */
export const ownLabel = (method) => runOption(method, "label");

/** @param {Method | undefined} method @returns {number[] | null} */
export const ownStart = (method) => runOption(method, "start");

/** Each method's label, or else its title and, for one that is there twice, what tells the two apart. @param {Method[]} methods */
export function namesOf(methods) {
  return methods.map((method) => {
    const label = ownLabel(method);
    if (label) return label;
    const twins = methods.filter((other) => other.method === method.method && !ownLabel(other));
    const { title, options } = methodEntry(method);
    const written = (/** @type {Method} */ each, /** @type {string} */ option) => {
      const value = /** @type {any} */ (each[option] ?? /** @type {any} */ (options[option]).default);
      if (/** @type {any} */ (options[option]).format === "points") return "";
      if (typeof value === "number") return `${spoken(option)} ${show(value, 3)}`;
      if (value?.method) return `${spoken(option)} ${methodEntry(value).title}`;
      return typeof value === "string" ? choiceTitle(options[option], value) : "";
    };
    const differing = Object.keys(options).filter((option) =>
      twins.some((twin) => written(twin, option) !== written(method, option)),
    );
    const start = twins.length > 1 && differing.length === 0 ? ownStart(method) : null;
    const point = start && [...start.slice(0, 3).map((x) => show(x, 3)), ...(start.length > 3 ? ["…"] : [])].join(", ");
    return [
      point ? t("{name} from ({point})", { name: title, point }) : title,
      ...differing
        .map((option) => written(method, option))
        .filter(Boolean)
        .slice(0, 2),
    ].join(", ");
  });
}

/** The names of the runs that are on screen. */
export function runNames() {
  return namesOf(state.runs.map((run) => run.method));
}
