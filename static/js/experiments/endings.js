// The ways in which a run can end, as words and as markers.

import { t } from "../text.js";

/** @import { End } from "../protocol" */
/** @import { Marker } from "../draw/palette.js" */
/** @typedef {End["ending"]} Ending */

/** In the order in which legends list them. @type {Record<Ending, {name: () => string, marker: Marker, hollow?: boolean}>} */
export const ENDINGS = {
  arrived: { name: () => t("converges"), marker: "circle" },
  minimum: { name: () => t("minimum"), marker: "wedge" },
  flat: { name: () => t("flat point"), marker: "square", hollow: true },
  saddle: { name: () => t("saddle"), marker: "cross" },
  maximum: { name: () => t("maximum"), marker: "triangle", hollow: true },
  diverged: { name: () => t("runs away"), marker: "triangle" },
  cycle: { name: () => t("cycles"), marker: "target" },
  stalled: { name: () => t("stalls"), marker: "square" },
  undefined: { name: () => t("no value"), marker: "diamond", hollow: true },
  infeasible: { name: () => t("infeasible"), marker: "diamond" },
  limit: { name: () => t("unfinished"), marker: "circle", hollow: true },
};

export const EVERY_ENDING = /** @type {Ending[]} */ (Object.keys(ENDINGS));
