// What one page of a lesson says: a question with its choices, or a paragraph with something to try.

import { group, rebuilt } from "../controls/control.js";
import { swatch } from "../controls/swatch.js";
import { h, setText } from "../dom.js";
import { endingOf } from "../state/reveal.js";
import { namesOf } from "../state/runs.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { dialControl } from "./dials.js";
import { course, turnTo } from "./place.js";
import { prose } from "./prose.js";

/** @import { Control } from "../controls/control.js" */
/** @import { LessonPage } from "../protocol" */

/** @param {HTMLElement} element @returns {Control} */
const fixed = (element) => ({ element, refresh() {} });

/** @param {LessonPage} page @param {number} index */
function question(page, index) {
  const choices = page.choices.map((choice, number) => {
    const onclick = () => {
      course.choices.set(page, number);
      turnTo(index + 1);
    };
    return h("button", { type: "button", onclick }, ...prose(choice));
  });
  return [
    h("p", {}, h("b", { class: "tag" }, t("Predict")), ...prose(page.text)),
    h("div", { class: "choices", role: "group", "aria-label": t("Your prediction") }, ...choices),
  ];
}

/** @param {LessonPage} asked @param {number} right */
function feedback(asked, right) {
  const chosen = course.choices.get(asked);
  const outcome = chosen === undefined ? "skipped" : chosen === right ? "right" : "wrong";
  const lead = { skipped: t("Answer:"), right: t("Right:"), wrong: t("Not quite. It is:") }[outcome];
  return h("p", { class: `feedback ${outcome}` }, h("b", {}, lead), " ", ...prose(asked.choices[right]));
}

/** How a run ends, which the settings would otherwise say. @param {number} index @returns {Control} */
function ending(index) {
  const sentence = h("span");
  function refresh() {
    setText(sentence, endingOf(state.runs[index]).message);
    sentence.title = namesOf(state.scene.methods)[index];
  }
  return { element: h("li", {}, swatch(index), sentence), refresh };
}

/** @param {LessonPage[]} pages @param {number} index @returns {Control[]} */
export function pageControls(pages, index) {
  const page = pages[index];
  if (page.choices.length) return question(page, index).map(fixed);
  const answer = page.right == null ? [] : [fixed(feedback(pages[index - 1], page.right))];
  const task = page.task ? [fixed(h("p", {}, h("b", { class: "tag" }, t("Try")), ...prose(page.task)))] : [];
  const trial = group(h("div", { class: "trial" }), [...task, ...page.dials.map(dialControl)]);
  const endings = rebuilt(
    h("ul", { class: "endings" }),
    () => String(state.scene.methods.length),
    () => state.scene.methods.map((_, run) => ending(run)),
  );
  // The endings are the answer to what the student tries, and elsewhere only repeat the text.
  const trying = page.task || page.dials.length ? [trial, endings] : [];
  return [...answer, fixed(h("p", {}, ...prose(page.text))), ...trying];
}
