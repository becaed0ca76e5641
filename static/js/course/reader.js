// The open lesson, in the place of the settings.

import { group } from "../controls/control.js";
import { byId, fill, h, icon, iconButton } from "../dom.js";
import { changeDetector } from "../memo.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { openContents } from "./contents.js";
import { pageControls } from "./page.js";
import { begin, course, leave, place, turnTo } from "./place.js";
import { titleOf } from "./prose.js";

/** @import { Control } from "../controls/control.js" */
/** @import { OpenLesson } from "../protocol" */

/** @param {OpenLesson} lesson */
function positionOf({ listing }) {
  return course.syllabus?.lessons.findIndex((each) => each.name === listing.name) ?? -1;
}

/** Turn the page, and from a lesson's last go on to the next lesson. @param {1 | -1} direction */
export function turn(direction) {
  const here = place();
  if (!here) return;
  if (here.index + direction < here.lesson.pages.length) return turnTo(here.index + direction);
  const following = course.syllabus?.lessons[positionOf(here.lesson) + 1];
  if (following) begin(following.name);
  else openContents();
}

/** @param {OpenLesson} lesson */
function heading(lesson) {
  const number = lesson.listing.part === "own" ? 0 : positionOf(lesson) + 1;
  const label = number ? t("Lesson {number}", { number }) : t("Lessons");
  return h(
    "header",
    {},
    h(
      "button",
      { type: "button", class: "quiet", title: t("All lessons"), onclick: openContents },
      icon("grid"),
      label,
    ),
    iconButton("close", t("Leave the lesson and keep its scene"), leave),
    h("h2", {}, titleOf(lesson.listing)),
  );
}

/** @param {OpenLesson} lesson @param {number} index */
function footer({ pages }, index) {
  const onward = index === pages.length - 1 ? t("Next lesson") : pages[index].choices.length ? t("Skip") : t("Next");
  const dots = pages.map((_, each) => {
    const label = t("Page {page} of {count}", { page: each + 1, count: pages.length });
    const title = each === index ? t("Reset this page") : label;
    const onclick = () => turnTo(each);
    return h("button", { type: "button", title, "aria-label": label, "aria-current": String(each === index), onclick });
  });
  const back = iconButton("back", t("Back (Page Up)"), () => turn(-1));
  back.disabled = index === 0;
  const kind = pages[index].choices.length ? "next skip" : "next";
  const next = h(
    "button",
    { type: "button", class: kind, "aria-keyshortcuts": "PageDown", onclick: () => turn(1) },
    onward,
  );
  return h("nav", { "aria-label": t("Pages of this lesson") }, back, h("div", { class: "dots" }, ...dots), next);
}

/** @returns {Control} */
export function reader() {
  const element = h("aside", { id: "lesson", "data-testid": "lesson", "aria-label": t("Lesson") });
  const changed = changeDetector();
  /** @type {Control | null} */
  let body = null;

  function refresh() {
    const here = place();
    document.body.classList.toggle("in-lesson", Boolean(state.scene.view.lesson));
    if (!here) return;
    if (changed(here.page, positionOf(here.lesson))) {
      const focused = document.activeElement?.closest("#lesson, .course-button");
      body = group(h("div", { class: "page", tabindex: -1 }), pageControls(here.lesson.pages, here.index));
      fill(element, heading(here.lesson), body.element, footer(here.lesson, here.index));
      // The button that was pressed is gone. From the new text, Tab leads on to its choices and controls.
      if (focused) body.element.focus({ preventScroll: true });
      // On a phone the button that turned the page lay at the foot of the last one.
      scrollTo({ top: Math.min(scrollY, byId("top").offsetHeight) });
    }
    body?.refresh();
  }
  return { element, refresh };
}
