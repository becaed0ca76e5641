// The editor of a Python function. It can only choose among those that the process was given.

import { h, setText } from "../../dom.js";
import { adapt } from "../../state/scenes.js";
import { state } from "../../state/store.js";
import { t } from "../../text.js";
import { group } from "../control.js";
import { echo } from "./echo.js";
import { notify } from "../notices.js";

/** @import { PythonProblem } from "../../protocol" */
/** @import { Editor } from "./problem.js" */

/** @param {string} name @returns {PythonProblem} */
const named = (name) => ({ kind: "python", function: name });

/** @type {Editor} */
export const python = {
  tab: () => t("Python"),
  offered: () => state.catalogue.functions.length > 0,
  first: () => ({ problem: named(state.catalogue.functions[0].name) }),
  create() {
    const { functions } = state.catalogue;
    const choose = () => adapt(named(select.value), (fault) => fault && notify(fault.message));
    const select = h(
      "select",
      { "aria-label": t("Python function"), hidden: functions.length < 2, onchange: choose },
      ...functions.map(({ name }) => h("option", { value: name }, name)),
    );
    const note = h("small", { "data-testid": "derivatives" });
    function refresh() {
      select.value = /** @type {PythonProblem} */ (state.scene.problem).function;
      setText(note, functions.find(({ name }) => name === select.value)?.derivatives ?? "");
    }
    return group(h("div"), [{ element: select, refresh() {} }, echo(), { element: note, refresh }]);
  },
};
