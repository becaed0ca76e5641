// The editor of a quadratic: A and b, or the shape of its contours.

import { h } from "../dom.js";
import { chooser } from "../panels/panel.js";
import { adapt } from "../state/scenes.js";
import { edit, state } from "../state/store.js";
import { t } from "../text.js";
import { group, rebuilt } from "./control.js";
import { echo } from "./echo.js";
import { numberBox, numberSlider } from "./number.js";

/** @import { QuadraticProblem } from "../protocol" */
/** @import { Editor } from "./problem.js" */

const BY_SHAPE = { kind: /** @type {const} */ ("quadratic"), condition: 10, angle: 30 };
const BY_MATRIX = {
  kind: /** @type {const} */ ("quadratic"),
  A: [
    [3, 2],
    [2, 6],
  ],
  b: [2, -8],
};

const problem = () => /** @type {QuadraticProblem} */ (state.scene.problem);
const change = (/** @type {Partial<QuadraticProblem>} */ parts) => edit({ problem: { ...problem(), ...parts } });

function shapeControls() {
  const objection = (/** @type {number} */ value) =>
    value < 1 ? t("It must be at least {limit}.", { limit: 1 }) : null;
  return [
    numberSlider(
      {
        label: t("condition"),
        get: () => problem().condition ?? 1,
        set: (condition) => change({ condition }),
        objection,
      },
      (value) => ({ low: 1, high: Math.max(1000, value), log: true }),
    ),
    numberSlider(
      { label: t("angle"), get: () => problem().angle ?? 0, set: (angle) => change({ angle }) },
      (value) => ({ low: Math.min(-90, value), high: Math.max(90, value) }),
    ),
  ];
}

function matrixControls() {
  const A = () => problem().A ?? BY_MATRIX.A;
  const entry = (/** @type {number} */ i, /** @type {number} */ j) =>
    numberBox({
      label: t("A, row {row}, column {column}", { row: i + 1, column: j + 1 }),
      get: () => A()[i][j],
      // A stays symmetric, as a Hessian is.
      set: (value) =>
        change({
          A: A().map((row, r) =>
            row.map((old, c) => ((r === i && c === j) || (r === j && c === i) ? (value ?? 0) : old)),
          ),
        }),
    });
  const part = (/** @type {number} */ i) =>
    numberBox({
      label: t("b, row {row}", { row: i + 1 }),
      get: () => problem().b[i],
      set: (value) => change({ b: problem().b.with(i, value ?? 0) }),
    });
  const named = (/** @type {string} */ name) => ({ element: h("i", {}, name), refresh() {} });
  const matrix = group(h("div", { class: "matrix two" }), [entry(0, 0), entry(0, 1), entry(1, 0), entry(1, 1)]);
  return [
    group(h("div", { class: "matrices" }), [
      named("A"),
      matrix,
      named("b"),
      group(h("div", { class: "matrix" }), [part(0), part(1)]),
    ]),
  ];
}

/** @type {Editor} */
export const quadratic = {
  tab: () => t("Quadratic"),
  first: () => ({ problem: BY_SHAPE }),
  create() {
    const form = () => (problem().A ? "matrix" : "shape");
    const select = chooser(
      t("How the quadratic is given"),
      [
        ["shape", t("By condition number and angle")],
        ["matrix", t("As A and b")],
      ],
      (chosen) => adapt(chosen === "matrix" ? BY_MATRIX : BY_SHAPE),
    );
    const controls = rebuilt(h("div", { class: "form" }), form, () =>
      problem().A ? matrixControls() : shapeControls(),
    );
    return group(h("div"), [{ element: select, refresh: () => (select.value = form()) }, echo(), controls]);
  },
};
