// Which plane the map shows, where there are more than two coordinates.

import { h } from "../dom.js";
import { reframe } from "../panels/map-tools.js";
import { chooser } from "../panels/panel.js";
import { state } from "../state/store.js";
import { t } from "../text.js";
import { rebuilt } from "./control.js";

/** @import { Control } from "./control.js" */

/** @returns {Control} */
function planeField() {
  const { variables } = state.setup;
  const pairs = variables.flatMap((first, i) => variables.slice(i + 1).map((second) => [first, second]));
  /** @type {[string, string][]} */
  const choices = pairs.map(([first, second]) => [`${first},${second}`, t("{first} and {second}", { first, second })]);
  choices.push(["path", t("closest to the paths")]);
  const select = chooser(t("The map's plane"), choices, (value) => reframe({ plane: value.split(",") }));
  const refresh = () => {
    const isPath = String(state.scene.view.plane) === "path";
    select.value = isPath ? "path" : String(variables.filter((name) => state.setup.axes.includes(name)));
  };
  return { element: h("label", { class: "field" }, h("span", {}, t("map's plane")), select), refresh };
}

export function planeChooser() {
  return rebuilt(
    h("div", { class: "form" }),
    () => String(state.setup.cut && state.setup.variables),
    () => (state.setup.cut ? [planeField()] : []),
  );
}
