// The editor of a quadratic: A and b, or the shape of its contours.

import { h, setText } from "../../dom.js";
import { chooser } from "../../panels/panel.js";
import { adapt } from "../../state/scenes.js";
import { edit, emit, state, whenAdapted } from "../../state/store.js";
import { t } from "../../text.js";
import { constraintEditor } from "./constraints.js";
import { group, rebuilt } from "../control.js";
import { echo } from "./echo.js";
import { notify } from "../notices.js";
import { numberBox, numberSlider } from "../number.js";
import { asText, pasteBox } from "../pasted.js";
import { regulariserEditor } from "./regulariser.js";

/** @import { Fault, QuadraticProblem } from "../../protocol" */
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

/** @returns {import("../control.js").Control[]} */
function textControls() {
  const fault = h("p", { class: "fault", role: "alert" });
  const [A, b] = [pasteBox("A", "[4 1 0; 1 3 1; 0 1 2]", 4, send), pasteBox("b", "1 2 3", 1, send)];
  /** The numbers that the boxes stand for, so that what was typed is not written over. */
  let shown = "";
  const numbers = () => JSON.stringify([problem().A, problem().b]);
  function send() {
    const typed = /** @type {any} */ ({ ...problem(), A: A.box.value, b: b.box.value });
    adapt(typed, (refusal) => {
      setText(fault, refusal?.message ?? "");
      shown = numbers();
    });
  }
  function hilbert() {
    [A.box.value, b.box.value] = ["hilbert(5)", "1"];
    send();
  }
  function refresh() {
    if (shown === numbers() || state.adapting) return;
    shown = numbers();
    A.box.value = asText(problem().A ?? []);
    b.box.value = (new Set(problem().b).size === 1 ? problem().b.slice(0, 1) : problem().b).join(" ");
    setText(fault, "");
  }
  const hint = h("p", { class: "source" }, t("Paste from NumPy, MATLAB or CSV. One number for b fills all of it."));
  const example = h("button", { type: "button", class: "quiet example", onclick: hilbert }, t("Hilbert matrix"));
  return [{ element: h("div", { class: "form" }, A.element, b.element, fault, hint, example), refresh }];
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
    let wantsText = false;
    const form = () => (!problem().A ? "shape" : wantsText || problem().A?.length !== 2 ? "text" : "matrix");
    /** @param {string} chosen */
    function choose(chosen) {
      wantsText = chosen === "text";
      if (!wantsText && problem().b.length !== 2) {
        const flat =
          chosen === "shape"
            ? { condition: 10, angle: 30 }
            : {
                A: [
                  [2, 1],
                  [1, 3],
                ],
              };
        adapt({ kind: "quadratic", ...flat }, (fault) => fault && notify(fault.message));
      } else if ((chosen === "shape") !== (form() === "shape")) switchForm();
      else edit({});
    }
    const select = chooser(
      t("How the quadratic is given"),
      [
        ["shape", t("By condition number and angle")],
        ["matrix", t("As A and b")],
        ["text", t("As A and b of any size")],
      ],
      (chosen) => whenAdapted(() => choose(chosen)),
    );
    const controls = rebuilt(h("div", { class: "form" }), form, () =>
      ({ shape: shapeControls, matrix: matrixControls, text: textControls })[form()](),
    );
    return group(h("div"), [
      { element: select, refresh: () => (select.value = form()) },
      echo(),
      controls,
      constraintEditor(),
      regulariserEditor(),
    ]);
  },
};
