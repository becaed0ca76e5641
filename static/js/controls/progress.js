// Runs that take long say how far they are, and can be stopped with their rows kept.

import { byId, h, iconButton, setText } from "../dom.js";
import { isOffline } from "../state/latest-request.js";
import { runsUnderWay } from "../state/session.js";
import { edit, on, runInputs, state, toTheEnd } from "../state/store.js";
import { changeDetector } from "../memo.js";
import { t } from "../text.js";

const PATIENCE_MS = 1500;

export function showProgress() {
  const [words, bar] = [h("span"), h("progress")];
  const button = h("button", { type: "button", onclick: toggle });
  const close = iconButton("close", t("Close"), () => ((closed = true), refresh()));
  // It changes several times a second, which is too often to be read out.
  const notice = h(
    "p",
    { class: "notice running", "data-testid": "progress", "aria-live": "off" },
    words,
    bar,
    button,
    close,
  );
  const changed = changeDetector();
  let [since, timer, closed] = [0, 0, false];

  function toggle() {
    const { stop, methods } = state.scene;
    const runs = runsUnderWay() ?? state.runs;
    const rows = methods.map((_, run) => (runs[run]?.verdict ? stop.max_steps : (runs[run]?.values.length ?? 1) - 1));
    edit({ stop: stop.after ? toTheEnd(stop) : { ...stop, after: rows } });
  }

  function refresh() {
    if (changed(...runInputs())) [since, closed] = [performance.now(), false];
    const [runs, { stop, methods, view }] = [runsUnderWay(), state.scene];
    clearTimeout(timer);
    if (runs) timer = setTimeout(refresh, PATIENCE_MS / 5);
    const isLong = runs?.length && !isOffline() && performance.now() > since + PATIENCE_MS;
    if (closed || view.locked.includes("stop") || !(isLong || (stop.after && !view.embed))) return notice.remove();
    const done = (runs ?? []).reduce((sum, run) => sum + (run.verdict ? stop.max_steps : run.values.length - 1), 0);
    const steps = methods.length * stop.max_steps;
    Object.assign(bar, { max: steps || 1, value: done, hidden: Boolean(stop.after) });
    setText(
      words,
      stop.after
        ? t("The runs were stopped.")
        : t("Running: {share}%", { share: Math.floor((100 * done) / (steps || 1)) }),
    );
    setText(button, stop.after ? t("Run to the end") : t("Stop"));
    if (!notice.isConnected) byId("notices").append(notice);
  }
  on(["scene", "paths", "picture", "open"], refresh);
}
