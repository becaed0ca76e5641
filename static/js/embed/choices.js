// The Share dialog's form: how the scene is to look to those who open it.

import { numberBox } from "../controls/number.js";
import { h } from "../dom.js";
import { KINDS } from "../panels/panels.js";
import { lastRow } from "../state/runs.js";
import { t } from "../text.js";
import { offeredDials } from "./dials.js";
import { readStops } from "./fragments.js";

/** @import { View } from "../protocol" */

/** @param {string} label @param {HTMLElement} control */
const row = (label, control) => h("label", { class: "share-row" }, h("span", {}, label), control);

/**
 * A box for each option. They keep the order in which they were ticked, which is the order of the panels.
 * @template {string} Value
 * @param {string} legend @param {[Value, string][]} options @param {Value[]} ticked
 * @param {(ticked: Value[]) => void} choose @param {number} [least]
 */
function ticks(legend, options, ticked, choose, least = 0) {
  const boxes = options.map(([value, name]) => {
    const box = h("input", { type: "checkbox", checked: ticked.includes(value) });
    box.addEventListener("change", () => {
      const wanted = box.checked ? [...ticked, value] : ticked.filter((each) => each !== value);
      if (wanted.length < least) box.checked = true;
      else choose((ticked = wanted));
    });
    return h("label", {}, box, name);
  });
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "ticks" }, ...boxes));
}

/**
 * @template {string} Value
 * @param {string} label @param {[Value, string][]} options @param {Value} chosen @param {(value: Value) => void} choose
 */
function list(label, options, chosen, choose) {
  const select = h(
    "select",
    { onchange: () => choose(options[select.selectedIndex][0]) },
    ...options.map(([value, name]) => h("option", { value, selected: value === chosen }, name)),
  );
  return row(label, select);
}

/**
 * A whole number, or null for an empty box, which shows `empty`.
 * @param {string} label @param {() => number | null} get @param {(value: number | null) => void} set
 * @param {{least: number, most?: number, empty: string}} limits
 */
function count(label, get, set, { least, most = Infinity, empty }) {
  const objection = (/** @type {number} */ value) => {
    if (value < least) return t("It must be at least {limit}.", { limit: least });
    return value > most ? t("It can be at most {limit}.", { limit: most }) : null;
  };
  const { element, refresh } = numberBox({ label, get, set, objection, whole: true, optional: true });
  const nameEmptiness = () => element.setAttribute("placeholder", empty);
  refresh();
  nameEmptiness();
  element.addEventListener("blur", nameEmptiness);
  return row(label, element);
}

/** @param {() => View} view @param {(parts: Partial<View>) => void} change */
function homework(view, change) {
  const { budget, locked } = view();
  const locks = () =>
    ticks(
      t("Students cannot change"),
      [
        ["problem", t("The function")],
        ["start", t("The start")],
        ["methods", t("The methods")],
        ["options", t("Their options")],
        ["stop", t("When runs stop")],
      ],
      view().locked,
      (locked) => change({ locked }),
    );
  let shown = locks();

  /** With the start free, a student could simply begin at the minimum. @param {number | null} budget */
  function setBudget(budget) {
    const first = budget !== null && !view().budget && view().locked.length === 0;
    change({ budget, ...(first && { locked: ["problem", "start"] }) });
    if (first) shown.replaceWith((shown = locks()));
  }

  return h(
    "details",
    { class: "share-homework", open: Boolean(budget) || locked.length > 0 },
    h("summary", {}, t("Homework challenge")),
    h("p", {}, t("Students must reach a minimum within a budget of gradients.")),
    count(t("Gradients allowed"), () => view().budget ?? null, setBudget, { least: 1, empty: t("no limit") }),
    shown,
  );
}

/** A list for each of the two dials. @param {() => View} view @param {(parts: Partial<View>) => void} change */
function dialLists(view, change) {
  const offered = offeredDials();
  const chosen = [view().dials[0] ?? "", view().dials[1] ?? ""];
  // Those that were written by hand, perhaps with a range.
  for (const text of view().dials) if (!offered.some(([each]) => each === text)) offered.unshift([text, text]);
  return (offered.length ? [t("Slider"), t("Second slider")] : []).map((label, place) =>
    list(label, [["", t("None")], ...offered], chosen[place], (text) => {
      chosen[place] = text;
      change({ dials: [...new Set(chosen.filter(Boolean))] });
    }),
  );
}

/** What was last typed as the clicker's steps. Until then they follow `reveal`. @type {string | null} */
let typedStops = null;

/** @param {() => View} view @param {() => void} changed */
function clickerSteps(view, changed) {
  const box = h("input", { type: "text", placeholder: "1, 2, 5, end", spellcheck: "false" });
  box.title = t("In reveal.js and Quarto, the clicker walks these steps before it turns the slide.");
  box.addEventListener("input", () => {
    const valid = readStops(box.value);
    box.setCustomValidity(valid ? "" : t("Type steps such as 1, 2, 5, end."));
    if (!valid) return;
    typedStops = box.value;
    changed();
  });
  box.addEventListener("change", () => box.reportValidity());
  function stops() {
    const { reveal, step } = view();
    const next = [1, 2, 3].map((ahead) => step + ahead).filter((row) => row < lastRow());
    return readStops(typedStops ?? (reveal && step < lastRow() ? [...next, "end"].join() : "")) ?? [];
  }
  const refresh = () => document.activeElement !== box && box.validity.valid && (box.value = stops().join(", "));
  return { element: row(t("Clicker steps"), box), stops, refresh };
}

/** `slideOnly` is the part that a plain link has no use for. @param {() => View} view @param {(parts: Partial<View>) => void} change */
export function choices(view, change) {
  const { panels, controls, theme, language } = view();
  const offered = /** @type {View["panels"][number][]} */ (Object.keys(KINDS)).filter(
    (name) => panels.includes(name) || (KINDS[name].applies?.() ?? true),
  );
  const clicker = clickerSteps(view, () => change({}));
  const beside = ticks(
    t("Beside the panels"),
    [
      ["player", t("Player")],
      ["caption", t("Caption")],
      ["titles", t("Titles")],
      ["formula", t("Formula and rates")],
      ["tabs", t("Panel tabs")],
      ["settings", t("Settings")],
    ],
    controls,
    (controls) => change({ controls }),
  );
  const slideOnly = h("div", {}, beside, ...dialLists(view, change), clicker.element);
  /** @param {string} label @param {"autoplay" | "reveal"} name */
  function switchOf(label, name) {
    const box = h("input", {
      type: "checkbox",
      checked: view()[name],
      onchange: () => change({ [name]: box.checked, intro: false }),
    });
    return row(label, box);
  }
  const element = h(
    "div",
    { class: "share-choices" },
    ticks(
      t("Panels"),
      offered.map((name) => [name, KINDS[name].tab()]),
      [...panels],
      (ticked) => change({ panels: /** @type {View["panels"]} */ (ticked) }),
      1,
    ),
    slideOnly,
    h(
      "div",
      {},
      list(
        t("Theme"),
        [
          ["auto", t("Automatic")],
          ["light", t("Light")],
          ["dark", t("Dark")],
        ],
        theme,
        (theme) => change({ theme }),
      ),
      list(
        t("Language"),
        [
          ["auto", t("Automatic")],
          ["en", "English"],
          ["zh", "简体中文"],
        ],
        language,
        (language) => change({ language }),
      ),
      count(
        t("Starting step"),
        () => view().step,
        (step) => change({ step: step ?? 0, inner: 0 }),
        { least: 0, most: lastRow(), empty: "0" },
      ),
      switchOf(t("Autoplay"), "autoplay"),
      switchOf(t("Hide later steps"), "reveal"),
    ),
    homework(view, change),
  );
  return { element, slideOnly, stops: clicker.stops, refresh: clicker.refresh };
}
