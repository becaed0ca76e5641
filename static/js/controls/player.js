// The player: what the current step does, and the way to every other.

import { fill, h, icon, iconButton, maths, setText } from "../dom.js";
import { changeDetector } from "../memo.js";
import { currentDetail } from "../panels/panel.js";
import { currentRow, goTo, stepInside, togglePlay } from "../state/playback.js";
import { isEndHidden } from "../state/reveal.js";
import { lastRow, runNames } from "../state/runs.js";
import { focus, look, state } from "../state/store.js";
import { t } from "../text.js";
import { group, rebuilt } from "./control.js";
import { runColour, swatch } from "./swatch.js";

/** @import { Control } from "./control.js" */

// The first steps tell the most, so beyond them the scrubber is logarithmic.
const EVEN_ROWS = 10;
const placeOf = (/** @type {number} */ row) => (row <= EVEN_ROWS ? row : EVEN_ROWS * (1 + Math.log(row / EVEN_ROWS)));
const rowAt = (/** @type {number} */ place) =>
  Math.round(place <= EVEN_ROWS ? place : EVEN_ROWS * Math.exp(place / EVEN_ROWS - 1));

/** How many steps there are may be the answer. @param {number} row */
export function stepCounter(row) {
  const [last, { reveal }] = [lastRow(), state.scene.view];
  return reveal && row < last ? t("step {row}", { row }) : t("step {row} of {last}", { row, last });
}

/** Which run the panels explain. @returns {Control[]} */
function runPicker() {
  const options = runNames().map((name, index) => h("option", { value: index }, name));
  const select = h(
    "select",
    { "aria-label": t("Method to explain"), onchange: () => look({ run: select.selectedIndex, inner: 0 }) },
    ...options,
  );
  const mark = h("span");
  const changed = changeDetector();
  function refresh() {
    runNames().forEach((name, index) => setText(options[index], name));
    if (!changed(focus(), runColour(focus()))) return;
    select.selectedIndex = focus();
    select.style.color = runColour(focus());
    fill(mark, swatch(focus()));
  }
  return options.length ? [{ element: h("label", { class: "picker" }, mark, select), refresh }] : [];
}

/** How the runs compare, where that is plain, and the way on. */
function introduction() {
  const names = runNames();
  const arrived =
    !state.scene.view.reveal && state.runs.length === 2 && state.runs.every((run) => run.verdict?.kind === "minimum");
  const [first, second] = state.runs.map((run, index) => `${names[index]} ${run.values.length - 1}`);
  const race = arrived ? t("Steps to the minimum: {first}, {second}.", { first, second }) : "";
  return `${race} ${t("Step forward to see how each path is made.")}`.trim();
}

/** @returns {Control} */
function caption() {
  const [summary, readings] = [h("p", { class: "summary" }), h("div", { class: "readings" })];
  const changed = changeDetector();
  function refresh() {
    const { intro } = state.scene.view;
    const detail = intro ? null : currentDetail();
    // Read out when the user steps, and not sixty times a second.
    summary.setAttribute("aria-live", state.playing ? "off" : "polite");
    summary.style.setProperty("--run", runColour(focus()));
    // With `reveal` the details are of the step before, which does not know that it was the last.
    const run = state.runs[focus()];
    const ending = state.scene.view.reveal && !isEndHidden(run) && run?.verdict?.message;
    setText(summary, intro ? introduction() : ending || (detail?.summary ?? ""));
    if (!changed(JSON.stringify(detail?.readings))) return;
    fill(
      readings,
      ...(detail?.readings ?? []).map(({ mathml, note }) => h("span", {}, maths(mathml), note && h("em", {}, note))),
    );
  }
  return { element: h("div", { class: "caption" }, summary, readings), refresh };
}

/** @returns {Control} */
function transport() {
  const play = h("button", { type: "button", class: "tool play", onclick: togglePlay });
  const scrubber = h("input", {
    type: "range",
    min: 0,
    step: "any",
    class: "scrubber",
    "aria-label": t("Step"),
    oninput: () => goTo(rowAt(scrubber.valueAsNumber)),
  });
  const [counter, innerCounter] = [h("span", { class: "counter" }), h("span", { class: "counter" })];
  const inner = h(
    "div",
    { class: "inner", role: "group", "aria-label": t("Inside this step") },
    iconButton("up", t("Back inside this step (↑)"), () => stepInside(-1)),
    innerCounter,
    iconButton("down", t("Forward inside this step (↓)"), () => stepInside(1)),
  );
  const reveal = iconButton("reveal", t("Hide later steps"), () =>
    look({ reveal: !state.scene.view.reveal, inner: 0 }),
  );
  reveal.classList.add("reveal");
  const element = h(
    "div",
    { class: "transport" },
    iconButton("first", t("To the start (Home)"), () => goTo(0)),
    iconButton("back", t("Step back (←)"), () => goTo(currentRow() - 1)),
    play,
    iconButton("forward", t("Step forward (→)"), () => goTo(currentRow() + 1)),
    scrubber,
    counter,
    reveal,
    inner,
  );
  const playingChanged = changeDetector();
  function refresh() {
    if (playingChanged(state.playing)) {
      fill(play, icon(state.playing ? "pause" : "play"));
      play.title = play.ariaLabel = state.playing ? t("Pause (Space)") : t("Play (Space)");
    }
    scrubber.max = String(placeOf(lastRow()));
    scrubber.value = String(placeOf(currentRow()));
    scrubber.ariaValueText = stepCounter(currentRow());
    reveal.ariaPressed = String(state.scene.view.reveal);
    setText(counter, scrubber.ariaValueText);
    const { inner: part = 0, inner_count: count = 0 } = currentDetail() ?? {};
    inner.classList.toggle("absent", count === 0);
    inner.classList.toggle("active", part > 0);
    setText(innerCounter, part ? t("inside: {part} of {count}", { part, count }) : t("step inside"));
  }
  return { element, refresh };
}

/** @param {HTMLElement} element */
export function player(element) {
  element.setAttribute("aria-label", t("Player"));
  const picker = rebuilt(h("div"), () => String(state.runs.length), runPicker);
  return group(element, [group(h("div", { class: "now" }), [picker, caption()]), transport()]);
}
