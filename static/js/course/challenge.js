// The strip above the panels that states a challenge and its locks, and says when it is met.

import { fill, glyph, h, setText } from "../dom.js";
import { language } from "../language.js";
import { changeDetector } from "../memo.js";
import { LatestRequest } from "../state/latest-request.js";
import { namesOf } from "../state/runs.js";
import { runInputs, state } from "../state/store.js";
import { show, t } from "../text.js";
import { handIn } from "./hand-in.js";
import { LOCKS } from "./locks.js";

/** @import { Control } from "../controls/control.js" */
/** @import { ChallengeStatus } from "../protocol" */

const PADLOCK = "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 017 0v3";

/** @param {ChallengeStatus | null} outcome */
function progress(outcome) {
  if (!outcome) return t("Checking…");
  if (outcome.run == null || outcome.cost == null)
    return state.scene.stop.tolerance ? t("Not yet: no run gets there.") : t("Not yet: no run reaches a minimum.");
  const values = { name: namesOf(state.scene.methods)[outcome.run], cost: show(outcome.cost, 7) };
  return outcome.met ? t("Met! {name} spends {cost}.", values) : t("Not yet: {name} spends {cost}.", values);
}

/** @param {number} budget */
function aim(budget) {
  const { tolerance } = state.scene.stop;
  if (!tolerance) return t("Challenge: reach a minimum within {budget} gradients, and hand in the link.", { budget });
  const values = { budget, tolerance: show(tolerance) };
  return t("Challenge: get ‖g‖ down to {tolerance} within {budget} gradients, and hand in the link.", values);
}

/** @returns {Control} */
export function challengeStrip() {
  const [goal, status, locks] = [h("b"), h("span", { class: "status", role: "status" }), h("span", { class: "locks" })];
  const button = h(
    "button",
    { type: "button", class: "primary", onclick: () => handIn(outcome ? progress(outcome) : "") },
    t("Hand in"),
  );
  const element = h(
    "section",
    { class: "challenge", "data-testid": "challenge", hidden: true },
    goal,
    locks,
    h("div", {}, status, button),
  );
  const [runsChanged, termsChanged] = [changeDetector(), changeDetector()];
  /** @type {ChallengeStatus | null} */
  let outcome = null;
  let asked = false;
  const request = new LatestRequest("challenge", (reply) => {
    if (reply.type === "challenge_status") outcome = reply;
    if (reply.type === "error") outcome = { type: "challenge_status", run: null, cost: null, met: false };
    refresh();
  });

  function refresh() {
    const { budget, locked } = state.scene.view;
    element.hidden = !budget && locked.length === 0;
    // With `:has` in its place, any new text on the stage would restyle all of it.
    element.parentElement?.classList.toggle("with-challenge", !element.hidden);
    if (element.hidden) return;
    if (runsChanged(...runInputs(), budget)) {
      request.forget();
      [outcome, asked] = [null, false];
    }
    if (budget && !asked && !state.busy) {
      asked = true;
      request.ask({ scene: state.scene });
    }
    element.classList.toggle("met", Boolean(outcome?.met));
    setText(status, budget ? progress(outcome) : "");
    if (!termsChanged(budget, locked.join(), state.scene.stop.tolerance)) return;
    setText(goal, budget ? aim(budget) : "");
    button.hidden = !budget;
    goal.title = t("A value of f counts as half a gradient, a product Hd as one, and a Hessian as n.");
    const parts = new Intl.ListFormat(language(), { style: "narrow" }).format(locked.map((lock) => LOCKS[lock].name()));
    fill(locks, ...(parts ? [glyph(PADLOCK), t("Locked: {parts}", { parts })] : []));
  }
  return { element, refresh };
}
