// The widget of api/notebook.py, which runs in the notebook's own page. It joins a result's frame to the kernel.

export default {
  /** @param {{model: any}} widget */
  render({ model }) {
    /** @type {Map<string, MessagePort>} */
    const ports = new Map();

    /** @param {MessageEvent} event */
    function connect({ data, ports: [port] }) {
      if (!port || data?.frame !== model.get("frame")) return;
      ports.set(data.client, port);
      port.onmessage = (event) => {
        try {
          model.send({ ...event.data, client: data.client });
        } catch {
          close(); // The kernel was shut down.
        }
      };
      port.postMessage("connected");
    }
    const pass = (/** @type {{client: string}} */ reply) => ports.get(reply.client)?.postMessage(reply);

    function close() {
      removeEventListener("message", connect);
      model.off("msg:custom", pass);
      for (const port of ports.values()) port.postMessage("closed");
      ports.clear();
    }

    addEventListener("message", connect);
    model.on("msg:custom", pass);
    // Jupyter's widget manager says this when the kernel is restarted.
    model.on("comm_live_update", close);
    return close;
  },
};
