// f along the line that the current step follows.

import { Plot } from "../draw/plot.js";
import { figuresOf } from "../draw/shapes.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { detailColour, whyEmpty } from "./panel.js";

/** @import { PanelKind } from "./panel.js" */

/** @type {PanelKind} */
export const slice = {
  tab: () => t("Slice"),
  title: () => t("f along the search direction"),
  create(signal) {
    const plot = new Plot(
      t("The function along the search direction, with the model's parabola and the trials"),
      signal,
    );
    const axes = { x: { title: t("step size along the direction") }, y: { title: t("value of f") }, grid: true };

    function draw() {
      const chart = state.detail?.slice;
      plot.frame(chart?.window ?? plot.window, axes, { follows: true });
      // A trial that is off the scale still took place.
      const figures = figuresOf(chart?.shapes ?? [], detailColour()).map((figure) => ({ ...figure, pinned: true }));
      plot.draw({ figures }, chart ? null : whyEmpty(t("This step follows no line.")));
    }

    return { body: [plot.element], draw };
  },
};
