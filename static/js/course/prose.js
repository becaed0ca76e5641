// A lesson's words in the page's language. They stay text: only the server's MathML is markup.

import { h, maths } from "../dom.js";
import { language } from "../language.js";

/** @import { Listing, Prose } from "../protocol" */

/** @param {Prose} words */
export function prose(words) {
  return words[language()].map(({ text, mathml, displayed }) =>
    mathml ? h("span", { class: displayed ? "formula displayed" : "formula" }, maths(mathml), text) : text,
  );
}

/** @param {Listing} listing */
export function titleOf(listing) {
  return listing.title[language()];
}
