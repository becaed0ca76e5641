// Fits the worked example to its panel, so that no equation is cut. The table gives way first, then the type gets
// smaller, and what is still left over goes on further pages.

import { h, setText } from "../dom.js";
import { t } from "../text.js";

// The sizes of type to try, and the one for several pages.
const [SIZES, PAGED] = [[1, 0.92, 0.85, 0.78], 0.88];
// Less of the table than its head and two rows is of no use.
const LEAST_TABLE = 74;

/** @param {HTMLElement} work holds the lines @param {HTMLElement} table */
export function fitter(work, table) {
  let page = 0;
  const more = h("button", { type: "button", class: "quiet more", hidden: true, onclick: () => fit(page + 1) });

  /** @param {number} size */
  function shrink(size) {
    const sides = /** @type {HTMLElement[]} */ ([...work.querySelectorAll(".side")]);
    for (const side of sides) side.style.fontSize = "";
    work.style.fontSize = `${size}em`;
    // A side that is wider than the panel cannot be broken.
    const edge = work.getBoundingClientRect().right - 8;
    const shares = sides.map((side) => side.getBoundingClientRect()).map(({ left, width }) => (edge - left) / width);
    shares.forEach((share, i) => share < 1 && (sides[i].style.fontSize = `${0.97 * share}em`));
  }

  /** @param {number} wanted which page to show */
  function fit(wanted = page) {
    const lines = /** @type {HTMLElement[]} */ ([...work.querySelectorAll(".known, .conditions:not(:empty), .line")]);
    for (const line of lines) [line.hidden, line.style.fontSize] = [false, ""];
    more.hidden = true;
    const panel = /** @type {HTMLElement} */ (work.parentElement);
    const room = panel.clientHeight - work.offsetTop;
    if (room <= 0) return;
    const spare = () => room - work.offsetHeight;
    const fits = SIZES.some((size) => (shrink(size), spare() >= 0));
    table.hidden = !fits || spare() < LEAST_TABLE;
    page = 0;
    if (fits) return;
    more.hidden = false;
    shrink(PAGED);
    setText(more, " ");
    const height = room - more.offsetHeight - 16;
    let [count, used] = [0, Infinity];
    const heights = lines.map((line) => line.offsetHeight + 6);
    const pages = heights.map((each) => {
      if ((used += each) > height) [count, used] = [count + 1, each];
      return count - 1;
    });
    page = wanted % count;
    lines.forEach((line, i) => {
      line.hidden = pages[i] !== page;
      if (heights[i] > height) line.style.fontSize = `${height / heights[i]}em`;
    });
    setText(more, t("Page {page} of {count} ›", { page: page + 1, count }));
  }

  return { more, fit };
}
