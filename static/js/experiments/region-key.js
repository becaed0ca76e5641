// The basins' legend. Each entry can show its region alone, for those who cannot tell the colours apart.

import { fill, h, setText } from "../dom.js";
import { palette } from "../draw/palette.js";
import { changeDetector } from "../memo.js";
import { emit } from "../state/store.js";
import { show, t } from "../text.js";
import { ENDINGS } from "./endings.js";
import { symbol } from "./legend.js";
import { patchOf } from "./regions.js";

/** @import { Basins } from "../protocol" */
/** @import { Region } from "./regions.js" */

/** @param {number} share */
function percent(share) {
  return share < 0.005 ? t("<1%") : t("{share}%", { share: Math.round(100 * share) });
}

export function regionKey() {
  const element = h("ul", { class: "legend regions" });
  const [cheapest, dearest] = [h("span"), h("span")];
  const scale = h("li", { title: t("Darker starts cost more") }, cheapest, h("i", { class: "shades" }), dearest);
  const entriesChanged = changeDetector();
  /** @type {HTMLButtonElement[]} */
  let buttons = [];
  let chosen = "";

  /** @param {Region} region */
  function entry(region) {
    const onclick = () => {
      chosen = chosen === region.key ? "" : region.key;
      emit("picture");
    };
    const title = t("Show only: {region}", { region: region.name });
    return h("button", { type: "button", title, onclick }, patchOf(region), h("span"));
  }

  /** @param {Basins | null} basins @param {Region[]} regions @returns {Region | undefined} the one to show alone */
  function refresh(basins, regions) {
    const marked = (/** @type {Region} */ region) => basins?.ends[region.members[0]].place;
    // Shares change with every report, and a button must not be replaced under the pointer.
    if (entriesChanged(regions.map(({ key, hue }) => [key, hue]).join(), palette())) {
      buttons = regions.map(entry);
      regions.forEach((region, i) => {
        if (marked(region)) buttons[i].firstChild?.after(symbol({ ...ENDINGS[region.ending], colour: "currentColor" }));
      });
      fill(element, ...buttons.map((button) => h("li", {}, button)), scale);
    }
    regions.forEach(({ key, name, letter, share }, i) => {
      setText(/** @type {Element} */ (buttons[i].lastChild), `${letter || name} ${percent(share)}`);
      buttons[i].setAttribute("aria-pressed", String(key === chosen));
    });
    scale.hidden = !basins?.ends.some((end) => end.place);
    setText(cheapest, show(basins?.cheapest ?? NaN, 2));
    setText(dearest, t("{cost} gradients", { cost: show(basins?.dearest ?? NaN, 2) }));
    return regions.find((region) => region.key === chosen);
  }

  return { element, refresh };
}
