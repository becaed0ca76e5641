// Replaces state/connection.js in a notebook. The recording answers until main.js has opened the scene in the kernel.

import { Connection as Recorded } from "../exports/replay/connection.js";
import { replaying } from "../exports/replay/recording.js";
import { tooLarge } from "../state/too-large.js";
import { kernel } from "./kernel.js";

/** @import { Numbered, Outgoing } from "../state/connection.js" */

export class Connection {
  online = true;

  /** @param {(reply: Numbered) => void} onReply @param {(online: boolean) => void} onStatus */
  constructor(onReply, onStatus) {
    this.onReply = kernel.onReply = onReply;
    kernel.onLoss = () => onStatus(true);
    this.recorded = new Recorded(onReply);
  }

  /** @param {Outgoing} message */
  send(message) {
    const live = replaying.signal.aborted || (kernel.hasAnswered && ["open", "keep"].includes(message.type));
    if (!live) return this.recorded.send(message);
    const text = JSON.stringify(message);
    const refusal = tooLarge(message.id, text);
    if (refusal) queueMicrotask(() => this.onReply(refusal));
    else kernel.send(text);
  }
}
