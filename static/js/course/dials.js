// The few settings that a lesson or an embed offers to change, made by the same code as the full forms.

import { group } from "../controls/control.js";
import { form } from "../controls/form.js";
import { rangeAround } from "../controls/problem/formula.js";
import { notify } from "../controls/notices.js";
import { weightSlider } from "../controls/problem/regulariser.js";
import { runColour } from "../controls/swatch.js";
import { h } from "../dom.js";
import { methodEntry } from "../state/runs.js";
import { adapt } from "../state/scenes.js";
import { edit, state } from "../state/store.js";

/** @import { Control } from "../controls/control.js" */
/** @import { Binding, Values } from "../controls/form.js" */
/** @import { FormulaProblem, PageDial } from "../protocol" */
/** @import { Method } from "../state/runs.js" */

const formula = () => /** @type {FormulaProblem} */ (state.scene.problem);

/** For each owner, its options' schemas and where their values live. @type {Record<Exclude<PageDial["owner"], "regulariser">, (dial: PageDial) => Binding & {options: () => Values}>} */
const OWNERS = {
  method: ({ run }) => ({
    options: () => (state.scene.methods[run] ? methodEntry(state.scene.methods[run]).options : {}),
    get: () => state.scene.methods[run] ?? {},
    set: (values) => edit({ methods: state.scene.methods.with(run, /** @type {Method} */ (values)) }),
    chosen: () => state.runs[run]?.method,
  }),
  parameter: ({ name }) => ({
    options: () => (name in state.setup.parameters ? { [name]: { type: "number" } } : {}),
    get: () => ({ ...state.setup.parameters, ...formula().parameters }),
    set: (parameters) => edit({ problem: { ...formula(), parameters } }),
  }),
  problem: () => ({
    options: () => state.catalogue.problems[state.scene.problem.kind],
    get: () => state.scene.problem,
    // A new size needs a new start, which only the server can give.
    set: (problem) => adapt(problem, (fault) => fault && notify(fault.message), { retune: false }),
  }),
};

/** @param {PageDial} dial @returns {Control} */
export function dialControl(dial) {
  if (dial.owner === "regulariser") return weightSlider(dial.range);
  const { options, ...binding } = OWNERS[dial.owner](dial);
  const around = rangeAround(Number(binding.get()[dial.name]) || 1);
  function only() {
    const [all, { name, range }] = [options(), dial];
    if (!all[name]) return {};
    const usual = all[name].slider ?? around;
    const slider = range ? { low: range[0], high: range[1], log: usual.log && range[0] > 0 } : usual;
    // The form lists its own keys, and may still look up the options that this one depends on.
    return Object.assign(Object.create(all), { [name]: { ...all[name], slider, advanced: false } });
  }
  const style = dial.owner === "method" && `--run: ${runColour(dial.run)}`;
  return group(h("div", { style }), [form(only, binding)]);
}
