// The gallery of classic functions, grouped by what they teach.

import { dialog, h } from "../../dom.js";
import { fitting, flat, squared } from "../../draw/geometry.js";
import { paintLandscape } from "../../draw/landscape.js";
import { paint } from "../../draw/painter.js";
import { palette } from "../../draw/palette.js";
import { Sheet } from "../../draw/sheet.js";
import { VEIL } from "../../panels/map/feasible.js";
import { LatestRequest } from "../../state/latest-request.js";
import { methodEntry } from "../../state/runs.js";
import { adapt } from "../../state/scenes.js";
import { state } from "../../state/store.js";
import { t } from "../../text.js";
import { notify } from "../notices.js";

/** @import { Entry, GalleryItem, Scene } from "../../protocol" */

const BOX = { left: 0, top: 0, right: 176, bottom: 112 };
const SPECIALISED = ["With constraints", "With kinks"];

/** @param {NonNullable<GalleryItem["region"]>} region */
function regionFigures({ outside, edges }) {
  const { infeasible, edge, muted } = palette();
  return [
    { xy: flat(outside), colour: infeasible, fill: VEIL, rings: true },
    ...edges.map(({ beyond }) => ({ xy: flat(beyond), colour: muted, width: 1, dash: [3, 3] })),
    ...edges.map(({ points }) => ({ xy: flat(points), colour: edge, width: 1.6 })),
  ];
}

/** @param {GalleryItem} item */
function thumbnail({ entry, thumbnail, region }) {
  const sheet = new Sheet();
  const window = thumbnail.type === "curve" ? entry.window : squared(entry.window, BOX);
  const [pen, map] = [sheet.blank(BOX.right, BOX.bottom), fitting(window, BOX)];
  if (thumbnail.type === "landscape") paintLandscape(pen, thumbnail, map, BOX);
  else paint(pen, [{ xy: flat(thumbnail.points), colour: palette().contour, width: 2 }], map, BOX);
  if (region) paint(pen, regionFigures(region), map, BOX);
  return sheet.element;
}

/** The entry's own methods, or the scene's less those for constraints and kinks. Null keeps the scene's. @param {Entry} entry */
function methodsFor({ methods }) {
  if (methods.length) return methods;
  const kept = state.scene.methods.filter((method) => !SPECIALISED.includes(methodEntry(method).group));
  if (kept.length === state.scene.methods.length) return null;
  return kept.length ? kept : [{ method: "gd" }, { method: "cg" }];
}

/** @param {Entry} entry */
function choose(entry) {
  const { formula, parameters, constraints, regulariser, start, window, rate } = entry;
  const [{ scene }, methods] = [state, /** @type {Scene["methods"] | null} */ (methodsFor(entry))];
  const own = methods && { scene: { ...scene, methods, view: { ...scene.view, run: 0, step: 0 } } };
  adapt({ kind: "formula", formula, parameters, constraints, regulariser }, (fault) => fault && notify(fault.message), {
    start,
    window,
    rate,
    ...own,
  });
}

export function openGallery() {
  const body = h("div", { class: "gallery" });
  const element = dialog(t("Gallery"), body);
  const closer = new AbortController();
  /** @type {Map<string, HTMLElement>} */
  const groups = new Map();
  const add = (/** @type {GalleryItem} */ item) => {
    const { name, group, note, formula } = item.entry;
    const shelf = groups.get(group) ?? h("div");
    if (!groups.has(group)) body.append(h("h3", {}, t(group)), shelf);
    groups.set(group, shelf);
    const onclick = () => {
      choose(item.entry);
      element.close();
      // Space should now play the new scene, and not open this again.
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    };
    const words = [h("b", {}, t(name)), h("span", {}, t(note))];
    shelf.append(h("button", { type: "button", title: formula, onclick }, thumbnail(item), ...words));
  };
  new LatestRequest("gallery", (reply) => reply.type === "gallery_item" && add(reply), closer.signal).ask({});
  element.addEventListener("close", () => {
    closer.abort();
    element.remove();
  });
  element.showModal();
}
