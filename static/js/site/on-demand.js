// Runs a frame's engine only while it is of use, since a deck may have twenty frames and each engine takes much memory.

import { delay } from "../dom.js";
import { framed, hearHost } from "../embed/host.js";
import { inSight, watchSight } from "../embed/sight.js";

/** @import { Engine } from "../engine/engine.js" */

const UNSEEN_MS = 30_000;
// So that going back a slide is instant, and leafing through a deck does not pile up engines.
const MOST_NEWER_ENGINES = 2;
// Longer than the page's own pauses between requests.
const QUIET_MS = 400;
const MOST_BUSY_LOOKS = 50;
const CHANNEL = "thalweg-engines";

export class OnDemand {
  /** Whether the page has asked for an engine. */
  #asked = false;
  /** Whether its picture lacks something that only an engine can give. */
  #lacking = false;
  /** Whether it is to draw unseen, or is doing so. */
  #queued = false;
  /** How many other frames have started an engine since this one was last in use. */
  #newer = 0;
  #timer = 0;
  #others = framed ? new BroadcastChannel(CHANNEL) : null;

  /** @param {Engine} engine */
  constructor(engine) {
    this.engine = engine;
    if (!this.#others) return;
    this.#others.onmessage = () => ++this.#newer >= MOST_NEWER_ENGINES && !this.#queued && this.#release();
    watchSight(() => this.#review());
    addEventListener("resize", () => this.#review());
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => this.#use(), { capture: true });
    hearHost((message) => String(message?.type).startsWith("thalweg:") && this.#use());
  }

  /** Start the engine, now or once the frame is seen. */
  start({ lacking = false } = {}) {
    this.#asked = true;
    this.#lacking ||= lacking;
    if (framed) this.#review();
    else this.engine.start();
  }

  #review() {
    if (!this.#asked) return;
    if (inSight()) this.#use();
    else if (this.engine.running && !this.#queued) this.#timer ||= setTimeout(() => this.#release(), UNSEEN_MS);
    else if (this.#lacking && innerWidth > 0) this.#drawUnseen();
  }

  #use() {
    if (!this.engine.running) this.#others?.postMessage("started");
    this.engine.start();
    clearTimeout(this.#timer);
    this.#newer = 0;
    this.#timer = inSight() ? 0 : setTimeout(() => this.#release(), UNSEEN_MS);
  }

  #release() {
    if (inSight()) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (this.engine.ready) this.#lacking = false;
    this.engine.stop();
  }

  /** A page cannot compute once printing has begun, so the frames that are laid out draw beforehand, one at a time. */
  async #drawUnseen() {
    if (this.#queued) return;
    this.#queued = true;
    // There are no locks on plain HTTP or in a sandbox, and the frame then waits until it is seen.
    await navigator.locks?.request(CHANNEL, () => this.#takeTurn()).catch(() => {});
    this.#queued = false;
  }

  async #takeTurn() {
    const { engine } = this;
    if (!this.#lacking || engine.running || innerWidth === 0) return;
    engine.start();
    // A long experiment is left as far as it has got.
    for (let quiet = 0, looks = 0; quiet < 2 && looks < MOST_BUSY_LOOKS; looks += Number(engine.ready)) {
      await delay(QUIET_MS);
      // It is now in use, or has failed.
      if (inSight() || this.#timer || !engine.running) return;
      quiet = engine.idle ? quiet + 1 : 0;
    }
    this.#release();
  }
}
