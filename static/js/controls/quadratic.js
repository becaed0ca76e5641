// The editor of a quadratic: A and b, or the shape of its contours.

import { h } from "../dom.js";
import { chooser } from "../panels/panel.js";
import { adapt } from "../state/scenes.js";
import { edit, emit, state, whenAdapted } from "../state/store.js";
import { t } from "../text.js";
import { group, rebuilt } from "./control.js";
import { echo } from "./echo.js";
import { notify } from "./notices.js";
import { numberBox, numberSlider } from "./number.js";

/** @import { Fault, QuadraticProblem } from "../protocol" */
/** @import { Editor } from "./problem.js" */

const problem = () => /** @type {QuadraticProblem} */ (state.scene.problem);
const change = (/** @type {Partial<QuadraticProblem>} */ parts) => edit({ problem: { ...problem(), ...parts } });

const bBoxes = () =>
  [0, 1].map((i) =>
    numberBox({
      label: t("b, row {row}", { row: i + 1 }),
      get: () => problem().b[i],
      set: (value) => change({ b: problem().b.with(i, value ?? 0) }),
    }),
  );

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
    group(h("div", { class: "field" }, h("i", {}, "b")), [group(h("div", { class: "matrix two" }), bBoxes())]),
  ];
}

function matrixControls() {
  const A = () => problem().A ?? [];
  const entry = (/** @type {number} */ i, /** @type {number} */ j) =>
    numberBox({
      label: t("A, row {row}, column {column}", { row: i + 1, column: j + 1 }),
      get: () => A()[i]?.[j] ?? null,
      // A stays symmetric, as a Hessian is.
      set: (value) =>
        change({
          A: A().map((row, r) =>
            row.map((old, c) => ((r === i && c === j) || (r === j && c === i) ? (value ?? 0) : old)),
          ),
        }),
    });
  const named = (/** @type {string} */ name) => ({ element: h("i", {}, name), refresh() {} });
  const matrix = group(h("div", { class: "matrix two" }), [entry(0, 0), entry(0, 1), entry(1, 0), entry(1, 1)]);
  return [
    group(h("div", { class: "matrices" }), [
      named("A"),
      matrix,
      named("b"),
      group(h("div", { class: "matrix" }), bBoxes()),
    ]),
  ];
}

/** The last switch of form. A shape cannot hold every A, so switching straight back brings the A that was typed. @type {{from: QuadraticProblem, to: string} | null} */
let switched = null;

function switchForm() {
  const from = problem();
  const back = switched?.to === JSON.stringify(from) && switched.from;
  const outcome = (/** @type {Fault | null} */ fault) => {
    if (!fault) switched = { from, to: JSON.stringify(problem()) };
    else notify(fault.message);
    emit("picture");
  };
  adapt(back || from, outcome, { other_form: !back });
}

/** @type {Editor} */
export const quadratic = {
  tab: () => t("Quadratic"),
  first: () => ({ problem: { kind: "quadratic", condition: 10, angle: 30 } }),
  create() {
    const form = () => (problem().A ? "matrix" : "shape");
    const select = chooser(
      t("How the quadratic is given"),
      [
        ["shape", t("By condition number and angle")],
        ["matrix", t("As A and b")],
      ],
      (chosen) => whenAdapted(() => chosen !== form() && switchForm()),
    );
    const controls = rebuilt(h("div", { class: "form" }), form, () =>
      problem().A ? matrixControls() : shapeControls(),
    );
    return group(h("div"), [{ element: select, refresh: () => (select.value = form()) }, echo(), controls]);
  },
};
