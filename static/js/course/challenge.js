// The strip above the panels that states a challenge and its locks, and says when it is met.

import { fill, glyph, h, setText } from "../dom.js";
import { language } from "../language.js";
import { changeDetector } from "../memo.js";
import { LatestRequest } from "../state/latest-request.js";
import { namesOf } from "../state/runs.js";
import { runInputs, state } from "../state/store.js";
import { show, t } from "../text.js";
import { LOCKS } from "./locks.js";

/** @import { Control } from "../controls/control.js" */
/** @import { Standing } from "../protocol" */

const PADLOCK = "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 017 0v3";

/** @param {Standing | null} standing */
function progress(standing) {
  if (!standing) return t("Checking…");
  if (standing.run == null || standing.cost == null) return t("Not yet: no run reaches a minimum.");
  const values = { name: namesOf(state.scene.methods)[standing.run], cost: show(standing.cost, 7) };
  return standing.met ? t("Met! {name} spends {cost}.", values) : t("Not yet: {name} spends {cost}.", values);
}

/** @returns {Control} */
export function challengeStrip() {
  const [goal, status, locks] = [h("b"), h("span", { class: "status", role: "status" }), h("span", { class: "locks" })];
  const element = h("section", { class: "challenge", "data-testid": "challenge", hidden: true }, goal, status, locks);
  const [runsChanged, termsChanged] = [changeDetector(), changeDetector()];
  /** @type {Standing | null} */
  let standing = null;
  let asked = false;
  const request = new LatestRequest("challenge", (reply) => {
    if (reply.type === "standing") standing = reply;
    if (reply.type === "error") standing = { type: "standing", run: null, cost: null, met: false };
    refresh();
  });

  function refresh() {
    const { budget, locked } = state.scene.view;
    element.hidden = !budget && locked.length === 0;
    if (element.hidden) return;
    if (runsChanged(...runInputs(), budget)) {
      request.forget();
      [standing, asked] = [null, false];
    }
    if (budget && !asked && !state.busy) {
      asked = true;
      request.ask({ scene: state.scene });
    }
    element.classList.toggle("met", Boolean(standing?.met));
    setText(status, budget ? progress(standing) : "");
    if (!termsChanged(budget, locked.join())) return;
    setText(goal, budget ? t("Challenge: reach a minimum within {budget} gradients.", { budget }) : "");
    goal.title = t("A value of f counts as half a gradient, a product Hd as one, and a Hessian as n.");
    const parts = new Intl.ListFormat(language(), { style: "narrow" }).format(locked.map((lock) => LOCKS[lock].name()));
    fill(locks, ...(parts ? [glyph(PADLOCK), t("Locked: {parts}", { parts })] : []));
  }
  return { element, refresh };
}
