// The current step as a worked example, above the table of all iterates.

import { fill, h, maths } from "../dom.js";
import { changeDetector } from "../memo.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { iterateTable } from "./iterates.js";
import { whyEmpty } from "./panel.js";

/** @import { PanelKind } from "./panel.js" */

/** A chain of equal things that may break before any equals sign. @param {string[]} sides */
function chain(sides) {
  const equals = () => h("span", { class: "equals" }, "=");
  const [name, ...rest] = sides.map(maths);
  return [name, h("div", {}, ...rest.map((side) => h("span", { class: "side" }, equals(), side)))];
}

/** @type {PanelKind} */
export const inspector = {
  tab: () => t("Inspector"),
  title: () => t("This step, worked out"),
  create() {
    const known = h("div", { class: "known" });
    const rule = h("div", { class: "rule" });
    const work = h(
      "div",
      { class: "work", tabindex: 0, role: "group", "aria-label": t("Worked example") },
      known,
      rule,
    );
    const table = iterateTable();
    const changed = changeDetector();

    function draw() {
      table.draw();
      const worked = state.detail?.worked;
      if (!changed(worked, worked?.rule.length ? null : whyEmpty(""))) return;
      fill(known, ...(worked?.known ?? []).map((sides) => h("div", {}, ...chain(sides))));
      fill(
        rule,
        ...(worked?.rule.length ? worked.rule.flatMap(chain) : [h("p", {}, whyEmpty(t("This method gives no rule.")))]),
      );
    }

    return { body: [work, table.element], draw };
  },
};
