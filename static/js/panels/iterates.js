// The table of a run's rows. Only those in view exist, since there may be a hundred thousand.

import { fill, h } from "../dom.js";
import { changeDetector } from "../memo.js";
import { currentRow, goTo } from "../state/playback.js";
import { revealedRows } from "../state/reveal.js";
import { hasCost } from "../state/runs.js";
import { focus, state } from "../state/store.js";
import { show, t } from "../text.js";

const ROW_HEIGHT = 24;
const NARROW_PIXELS = 480;
const FEWEST_DRAWN = 24;
const SYMBOLS = new Map(Object.entries({ alpha: "α", beta: "β", damping: "λ", radius: "Δ", rho: "ρ", weight: "μ" }));

export function iterateTable() {
  const [head, body] = [h("thead"), h("tbody")];
  const table = h("table", { "aria-label": t("Iterates. The arrow keys step through them.") }, head, body);
  const element = h("div", { class: "iterates", tabindex: 0, onscroll: draw }, table);
  const [changed, rowChanged, columnsChanged] = [changeDetector(), changeDetector(), changeDetector()];
  body.addEventListener("click", (event) => {
    const row = /** @type {HTMLElement} */ (event.target).closest("tr")?.dataset.row;
    if (row) goTo(Number(row));
  });

  /** @param {number} rows */
  const gap = (rows) => h("tr", { "aria-hidden": "true", style: `height: ${rows * ROW_HEIGHT}px` });

  function draw() {
    const run = state.runs[focus()];
    const { variables } = state.setup;
    const count = run ? revealedRows(run) : 0;
    const current = Math.min(currentRow(), count - 1);
    const own = [...(run?.columns ?? [])];
    const symbols = own.map(([name]) => SYMBOLS.get(name) ?? name);
    const names = [t("step"), ...variables, "f", "|g|", ...symbols, t("gradients")];
    if (columnsChanged(names.join())) fill(head, h("tr", {}, ...names.map((name) => h("th", { scope: "col" }, name))));
    const moved = rowChanged(current, element.clientHeight);
    let top = element.scrollTop;
    if (moved)
      top = Math.max(
        0,
        Math.min(Math.max(top, (current + 3) * ROW_HEIGHT - element.clientHeight), current * ROW_HEIGHT),
      );
    const drawn = Math.max(FEWEST_DRAWN, Math.ceil(element.clientHeight / ROW_HEIGHT) + 4);
    const first = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT) - 2, count - drawn));
    const digits = element.clientWidth < NARROW_PIXELS + 70 * own.length ? 5 : 7;
    if (!changed(run, count, first, drawn, current, digits)) return;
    // A short table leaves its room to the worked example.
    element.style.maxHeight = `${(Math.max(count, 3) + 1.5) * ROW_HEIGHT}px`;
    const rows = Array.from({ length: Math.min(drawn, count - first) }, (_, offset) => {
      const row = first + offset;
      const numbers = [...variables.map((_, i) => run.points[row][i]), run.values[row]].map((value) =>
        show(value, digits),
      );
      const given = own.map(([, column]) => (Number.isNaN(column[row] ?? NaN) ? "" : show(column[row], digits - 2)));
      const cells = [
        String(row),
        ...numbers,
        show(run.slopes[row], 3),
        ...given,
        hasCost(run) ? String(run.cost.gradients[row]) : "",
      ];
      return h(
        "tr",
        { "data-row": row, "aria-current": row === current && "step" },
        ...cells.map((cell) => h("td", {}, cell)),
      );
    });
    fill(body, gap(first), ...rows, gap(count - first - rows.length));
    if (moved) element.scrollTop = top;
  }

  return { element, draw };
}
