// Replaces state/connection.js in a notebook. The recording answers until main.js has opened the scene in the kernel.

import { Connection as Recorded } from "../exports/replay/connection.js";
import { recording, replaying } from "../exports/replay/recording.js";
import { tooLarge } from "../state/too-large.js";
import { kernel } from "./kernel.js";

/** @import { Scene } from "../protocol" */
/** @import { Numbered, Outgoing } from "../state/connection.js" */

export class Connection {
  online = true;

  /** @param {(reply: Numbered) => void} onReply @param {(online: boolean) => void} onStatus */
  constructor(onReply, onStatus) {
    this.onReply = kernel.onReply = onReply;
    kernel.onLoss = () => onStatus(true);
    this.recorded = new Recorded(onReply);
  }

  /** @param {Outgoing & {scene?: Scene}} message */
  send(message) {
    const live = replaying.signal.aborted || (kernel.hasAnswered && ["open", "keep"].includes(message.type));
    // A change of language reloads the frame. Until the kernel has the edited scene again, only its view is shown.
    if (!live && message.type === "open" && message.scene)
      message = { ...message, scene: { ...recording.setup.scene, view: message.scene.view } };
    if (!live) return this.recorded.send(message);
    const text = JSON.stringify(message);
    const refusal = tooLarge(message.id, text);
    if (refusal) queueMicrotask(() => this.onReply(refusal));
    else kernel.send(text);
  }
}
