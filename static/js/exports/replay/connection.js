// Replaces state/connection.js in a replay file.

import { answer } from "./answers.js";
import "./caveats.js";
import "./freeze.js";

/** @import { Numbered, Outgoing } from "../../state/connection.js" */

export class Connection {
  online = true;

  /** @param {(reply: Numbered) => void} onReply */
  constructor(onReply) {
    this.onReply = onReply;
  }

  /** @param {Outgoing} message */
  send(message) {
    // Later, as a server would, but before anything is drawn.
    queueMicrotask(() => {
      const replies = answer(message);
      for (const reply of replies) this.onReply({ ...reply, id: message.id });
      const last = replies.at(-1)?.type;
      if (last !== "done" && last !== "error") this.onReply({ type: "done", comparison: null, id: message.id });
    });
  }
}
