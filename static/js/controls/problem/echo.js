// The problem typeset, so that the user sees what was understood.

import { fill, h, maths, setText } from "../../dom.js";
import { changeDetector } from "../../memo.js";
import { state } from "../../state/store.js";
import { t } from "../../text.js";

/** @import { Control } from "../control.js" */

const MATHML = "http://www.w3.org/1998/Math/MathML";

/** Browsers do not break MathML into lines, so it is cut before each outermost +, − and =. @param {string} mathml */
function breakable(mathml) {
  const whole = maths(mathml);
  const parts = [...(whole.querySelector("math > mrow")?.children ?? [])];
  /** @type {Element[]} */
  const lines = [];
  let depth = 0;
  for (const part of parts) {
    const sign = part.localName === "mo" ? (part.textContent ?? "") : "";
    depth += Number(sign === "(") - Number(sign === ")");
    const before = lines.at(-1)?.lastElementChild;
    // A definition that follows a wide space keeps its name and its equals sign together.
    const defines = sign === "=" && lines.length > 1;
    const breaks = depth === 0 && /^[+−=]$/.test(sign) && before?.textContent !== "=" && !defines;
    if (breaks) part.setAttribute("form", "infix");
    if (breaks || !before || (depth === 0 && before.matches("mspace[width='1em']")))
      lines.push(document.createElementNS(MATHML, "math"));
    lines.at(-1)?.append(part);
  }
  fill(whole, ...lines);
  return whole;
}

/** @returns {Control} */
export function echo() {
  const typeset = h("div", { class: "echo", role: "group", "aria-label": t("What was understood") });
  const notes = h("p", { class: "source", "data-testid": "notes" });
  const changed = changeDetector();
  function refresh() {
    if (changed(state.setup.mathml)) fill(typeset, breakable(state.setup.mathml));
    // A formula's sliders say the rest, and a sentence above them would move them as its length changed.
    const count = state.scene.problem.kind === "formula" ? Number(state.setup.negated) : Infinity;
    setText(notes, state.setup.notes.slice(0, count).join(" "));
  }
  return { element: h("div", {}, typeset, notes), refresh };
}
