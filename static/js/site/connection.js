// Replaces state/connection.js on a site: a recording answers what it can, until the engine in the page is ready.

import { takePlotlyFrom } from "../draw/plotly.js";
import { Engine } from "../engine/engine.js";
import { on, state } from "../state/store.js";
import { forgetNames } from "../state/tables.js";
import { keepEdits } from "../state/unsaved.js";
import { engineFile, keepOffline, outdated, plotlyScript, site } from "./files.js";
import { OnDemand } from "./on-demand.js";
import { hideProgress, showFailure, showProgress } from "./progress.js";
import { recordedAnswer } from "./recorded.js";
import { loadRecording } from "./recording.js";

/** @import { Reply } from "../protocol" */
/** @import { Numbered, Outgoing } from "../state/connection.js" */

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;
// The page makes these by itself, so nobody is waiting for them.
const UNNOTICED = ["describe", "syllabus", "tables", "check"];
// Asked again, these would undo what the user has done since.
const FINAL = ["catalogue", "open", "keep", "lesson"];

takePlotlyFrom(plotlyScript);

export const engineInPage = true;

export class Connection {
  /** Until the engine is ready, what the recording cannot answer is dropped, and is then asked again. */
  online = true;
  #recorded = loadRecording().catch(() => false);
  #retry = FIRST_RETRY_MS;

  /** @param {(reply: Numbered) => void} onReply @param {(online: boolean) => void} onStatus */
  constructor(onReply, onStatus) {
    this.onReply = onReply;
    this.engine = new Engine(engineFile, {
      onReply,
      onReady: () => {
        hideProgress();
        forgetNames();
        onStatus(true);
        keepOffline();
      },
      onFailure: (reason) => this.#recover(reason),
    });
    this.demand = new OnDemand(this.engine);
    // A recorded scene goes onto the screen first, as the two would compete for the network and the processor.
    this.#recorded.then((found) => found || this.demand.start());
    const once = new AbortController();
    on(["paths"], () => (once.abort(), requestAnimationFrame(() => this.demand.start())), once.signal);
    // No link can be written yet, so a reload would lose the edits. An unedited scene would hide a newer file's.
    const edited = () => state.adapting || JSON.stringify(state.scene) !== JSON.stringify(state.setup.scene);
    on(["rest"], () => !this.engine.ready && edited() && keepEdits());
  }

  /** @param {Outgoing} message */
  async send(message) {
    if (message.type === "catalogue") return queueMicrotask(() => this.#reply(message, [site.catalogue]));
    if (this.engine.ready) return this.engine.send(message);
    const replies = (await this.#recorded) && !this.engine.ready && recordedAnswer(message);
    if (replies) return this.#reply(message, replies);
    if (this.engine.ready || UNNOTICED.includes(message.type)) return;
    // The next step may be recorded, and must not have to wait behind this one.
    if (message.type === "detail") this.#reply(message, []);
    showProgress();
    if (this.#retry === FIRST_RETRY_MS) this.demand.start({ lacking: true });
  }

  /** @param {Outgoing} message @param {Reply[]} replies */
  #reply({ id, type }, replies) {
    const provisional = !FINAL.includes(type);
    /** @type {Reply[]} */
    const end = replies.at(-1)?.type === "done" ? [] : [{ type: "done", comparison: null }];
    for (const reply of [...replies, ...end]) this.onReply({ ...reply, id, provisional });
  }

  /** @param {string} reason */
  async #recover(reason) {
    showFailure(reason);
    setTimeout(() => this.demand.start(), this.#retry);
    this.#retry = Math.min(2 * this.#retry, LAST_RETRY_MS);
    if (!(await outdated())) return;
    keepEdits();
    location.reload();
  }
}
