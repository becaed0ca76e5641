// An editor for a problem that is a list of settings. A refused setting stays in the form, with the reason below it.

import { h, setText } from "../../dom.js";
import { changeDetector } from "../../memo.js";
import { methodEntry } from "../../state/runs.js";
import { adapt } from "../../state/scenes.js";
import { emit, state } from "../../state/store.js";
import { t } from "../../text.js";
import { group } from "../control.js";
import { echo } from "./echo.js";

/** @import { Fault, Scene } from "../../protocol" */
/** @import { Method } from "../../state/runs.js" */
/** @import { Control } from "../control.js" */
/** @import { Binding } from "../form.js" */
/** @typedef {Scene["problem"]} Problem */

/** @param {(binding: Binding) => Control[]} controls @param {() => string} stays says what is on show after a refusal @returns {Control} */
export function settingsEditor(controls, stays) {
  /** What the form shows while the scene has not yet taken it, or will not. @type {Problem | null} */
  let wanted = null;
  /** @type {Fault | null} */
  let refusal = null;
  /** The problem from before a number was typed. If that is refused, its prefix must not stay in force. @type {Problem | null} */
  let before = null;
  const problem = () => state.scene.problem;
  const [problemChanged, methodsChanged] = [changeDetector(), changeDetector()];
  const [reason, kept] = [h("p"), h("p", { class: "kept" })];
  const without = h("button", { type: "button", class: "quiet", onclick: dropRefused });
  const notice = h("div", { class: "refusal", role: "alert", "data-testid": "refusal" }, reason, kept, without);

  /** @param {Problem} next @param {Method[]} [methods] */
  function change(next, methods = state.scene.methods) {
    wanted = next;
    // A scene that is refused as it stands cannot be carried over, so the new problem takes its place at once.
    const scene = { ...state.scene, methods, ...(state.fault && { problem: next, start: undefined }) };
    const outcome = (/** @type {Fault | null} */ fault) => {
      refusal = fault;
      if (!fault && wanted === next) wanted = null;
      if (fault && wanted === next && before && before !== problem() && !state.fault) adapt(before, acknowledge);
      acknowledge();
    };
    adapt(next, outcome, { scene });
  }

  /** What this form has done to the scene is no news to `refresh`. */
  function acknowledge() {
    problemChanged(problem());
    methodsChanged(state.scene.methods);
    emit("picture");
  }

  const fault = () => refusal ?? (wanted ? null : state.fault);
  const refusedIndex = () => Number(fault()?.field?.match(/^methods\.(\d+)/)?.[1] ?? NaN);

  function dropRefused() {
    change(wanted ?? problem(), state.scene.methods.toSpliced(refusedIndex(), 1));
  }

  function refresh() {
    // Another scene was opened, or a method was changed that may have been the obstacle.
    const [newProblem, newMethods] = [problemChanged(problem()), methodsChanged(state.scene.methods)];
    if (newProblem) wanted = refusal = before = null;
    else if (refusal && wanted && newMethods) change(wanted);
    const method = state.scene.methods[refusedIndex()];
    notice.hidden = !fault();
    without.hidden = !method;
    kept.hidden = !refusal;
    setText(reason, fault()?.message ?? "");
    setText(kept, stays());
    setText(without, method ? t("Go on without {name}", { name: methodEntry(method).title }) : "");
  }

  const typeset = echo();
  const settings = group(
    h("div", { class: "form" }),
    controls({
      get: () => wanted ?? problem(),
      set: (values) => change(/** @type {Problem} */ (values)),
    }),
  );
  const onfocusin = (/** @type {{target: Element}} */ { target }) =>
    (before = target.matches(".number") ? problem() : null);
  const element = h("div", { onfocusin }, typeset.element, settings.element, notice);
  return { element, refresh: () => [{ refresh }, typeset, settings].forEach((part) => part.refresh()) };
}
