// The list of lessons.

import { dialog, fill, h } from "../dom.js";
import { changeDetector } from "../memo.js";
import { on, state } from "../state/store.js";
import { t } from "../text.js";
import { begin, course, fetchSyllabus } from "./place.js";
import { titleOf } from "./prose.js";

/** @import { Listing, Syllabus } from "../protocol" */

/** @param {Syllabus} syllabus @param {() => void} close */
function parts({ lessons, faults }, close) {
  const entry = (/** @type {Listing} */ listing) => {
    const onclick = () => {
      begin(listing.name);
      close();
    };
    const current = listing.name === state.scene.view.lesson;
    const number = h("b", {}, listing.part === "own" ? "•" : String(lessons.indexOf(listing) + 1));
    return h(
      "li",
      {},
      h("button", { type: "button", "aria-current": String(current), onclick }, number, titleOf(listing)),
    );
  };
  const headings = {
    own: t("From your lecturer"),
    main: t("The main course"),
    elective: t("Electives"),
    constraints: t("Constraints and kinks"),
    training: t("Training a network"),
  };
  return [
    ...faults.map((fault) => h("p", { class: "fault" }, fault)),
    ...Object.entries(headings).flatMap(([part, heading]) => {
      const entries = lessons.filter((listing) => listing.part === part).map(entry);
      return entries.length ? [h("section", {}, h("h3", {}, heading), h("ul", {}, ...entries))] : [];
    }),
  ];
}

export function openContents() {
  const body = h("div", { class: "parts" });
  const element = dialog(t("Lessons"), body);
  element.classList.add("contents");
  const [closer, changed] = [new AbortController(), changeDetector()];
  function refresh() {
    if (!course.syllabus || !changed(JSON.stringify(course.syllabus))) return;
    fill(body, ...parts(course.syllabus, () => element.close()));
  }
  on(["picture"], refresh, closer.signal);
  element.addEventListener("close", () => {
    closer.abort();
    element.remove();
  });
  fetchSyllabus();
  refresh();
  element.showModal();
}
